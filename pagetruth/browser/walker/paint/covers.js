// What each element paints over the things beneath it.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
import { alphaOf, coloursIn, filterAmount, fourSides, pixelsOf, splitValue } from "../css.js";
import { fragmentsOf } from "../geometry/boxes.js";
import {
  areaOf,
  boundsOf,
  convex,
  cornersOf,
  rectangle,
  within,
  without,
} from "../geometry/shapes.js";
import { isLeftUnpainted } from "../settle/frames.js";

/**
 * `solid` has one known alpha. `probed` may have holes, which a second screenshot can find.
 * `unknown` may or may not hide what is beneath it.
 * @typedef {"solid" | "probed" | "unknown"} CoverKind
 */

/**
 * @typedef {object} Cover
 * @property {Item} item
 * @property {number} order
 * @property {Shape[]} region
 * @property {Shape} bounds
 * @property {number} area
 * @property {number} alpha
 * @property {CoverKind} kind
 */

/** Under this much alpha, black and white are 10 levels of 255 apart. */
export const OPAQUE = 0.96;
const THICK_BORDER = 3;
const FROSTED_BLUR = 4;

/** @param {Item} item */
export function paintsOwnBox(item) {
  const { tag, inSvg, content, isReplaced } = item;
  return isReplaced || (inSvg && !content.length && tag !== "g") || isDecorated(item);
}

/** @param {Item} item */
export function isDecorated({ computed }) {
  return (
    alphaOf(computed["background-color"]) > 0 ||
    computed["background-image"] !== "none" ||
    computed["box-shadow"] !== "none" ||
    (computed["border-width"] !== "0px" &&
      coloursIn(computed["border-color"]).some((c) => alphaOf(c) > 0))
  );
}

/** @param {Item} item one that is shown */
export function coversOf(item) {
  /** @type {Cover[]} */
  const covers = [];
  /** @type {(shape: Shape[], alpha: number, kind?: CoverKind, order?: number) => void} */
  const add = (shape, alpha, kind = "solid", order = item.order) => {
    const region = within(shape, item.inherited.clip);
    if (!region.length || !alpha) return;
    covers.push({
      item,
      order,
      region,
      bounds: boundsOf(region),
      area: areaOf(region),
      alpha,
      kind,
    });
  };

  if (item.inherited.topLayer) {
    const backdrop = getComputedStyle(item.element, "::backdrop");
    const alpha = alphaOf(backdrop.backgroundColor) * Number(backdrop.opacity);
    if (backdrop.display !== "none") add([item.view.viewport], alpha, "solid", item.backdrop.order);
  }
  if (item.inSvg || paintsTheCanvas(item)) return covers;
  if (item.stacks && (filterAmount(item.style.backdropFilter, "blur") ?? 0) >= FROSTED_BLUR) {
    add(item.shape, 1, "unknown");
  }
  add(opaqueOutline(item), 1);
  if (!item.paints) return covers;

  const alpha = addBackground(item, add);
  if (alpha < OPAQUE) {
    const { picture } = item;
    if (item.frameId) {
      add(item.boxes.rounded("content-box"), 1, isLeftUnpainted(item) ? "unknown" : "probed");
    } else if (
      picture &&
      picture.kind !== "mask" &&
      (picture.loaded || picture.kind === "texture")
    ) {
      add(picture.region, 1, picture.opaque ? "solid" : "probed");
    }
    add(opaqueBorders(item), 1);
  }
  add(opaqueShadow(item), 1);
  return covers;
}

/**
 * The root's background, or else the body's, is painted beneath everything.
 * @param {Item} item
 */
function paintsTheCanvas({ parent, tag }) {
  if (!parent) return true;
  const { computed } = parent;
  return (
    tag === "body" &&
    !alphaOf(computed["background-color"]) &&
    computed["background-image"] === "none"
  );
}

/** @type {(item: Item, add: (shape: Shape[], alpha: number, kind?: CoverKind) => void) => number} */
function addBackground(item, add) {
  const { computed, style } = item;
  const gradients = computed["background-image"].includes("gradient(")
    ? splitValue(computed["background-image"], ",").filter((image) => !image.startsWith("url("))
    : [];
  let alpha = alphaOf(computed["background-color"]);
  if (!alpha && !gradients.length) return 0;
  const clip = splitValue(style.backgroundClip, ",").at(-1) ?? "border-box";
  if (!clip.endsWith("-box")) return 0;
  const region = fragmentsOf(item) ?? item.boxes.rounded(clip);

  const stops = gradients.map((gradient) => coloursIn(gradient).map(alphaOf));
  const fills = stops.length && !/no-repeat|-x|-y|space/.test(style.backgroundRepeat);
  for (const alphas of fills ? stops : []) alpha = 1 - (1 - alpha) * (1 - Math.min(1, ...alphas));
  add(region, alpha);
  if (alpha < OPAQUE && stops.flat().some((stop) => stop >= OPAQUE)) add(region, 1, "probed");
  return clip === "border-box" ? alpha : 0;
}

/** @param {Item} item */
function opaqueBorders(item) {
  const { computed } = item;
  if (computed["border-width"] === "0px" || computed["border-radius"] !== "0px" || item.isInline)
    return [];
  const widths = fourSides(computed["border-width"]).map((width) => pixelsOf(width, 0));
  if (Math.max(...widths) < THICK_BORDER) return [];
  const [styles, colours] = [computed["border-style"], computed["border-color"]].map(fourSides);
  const [outer, inner] = ["border-box", "padding-box"].map((n) => cornersOf(item.boxes.local(n)));
  const sides = [0, 1, 2, 3].filter((n) => styles[n] === "solid" && alphaOf(colours[n]) >= OPAQUE);
  return sides.flatMap((side) => {
    const [a, b] = [side * 2, (side * 2 + 2) % 8];
    const points = [outer[a], outer[a + 1], outer[b], outer[b + 1]];
    return item.boxes.onPage(convex([...points, inner[b], inner[b + 1], inner[a], inner[a + 1]]));
  });
}

/**
 * Only of a positioned box, as in a spotlight. Other outlines are painted out of their box's turn.
 * @param {Item} item
 */
function opaqueOutline(item) {
  const { computed, style } = item;
  if (computed.position === "static" || item.isInline || style.outlineStyle !== "solid") return [];
  const [near, thickness] = [style.outlineOffset, style.outlineWidth].map((v) => pixelsOf(v, 0));
  if (thickness < THICK_BORDER || alphaOf(style.outlineColor) < OPAQUE) return [];
  if (computed["border-radius"] !== "0px") return [];
  const { width, height } = item.boxes;
  /** @param {number} reach */
  const around = (reach) => [rectangle(-reach, -reach, width + reach, height + reach)];
  return item.boxes.onPage(without(around(near + thickness), around(near)));
}

/** @param {Item} item */
function opaqueShadow(item) {
  const shadows = item.computed["box-shadow"];
  if (shadows === "none" || item.isInline) return [];
  for (const shadow of splitValue(shadows, ",")) {
    const [colour, ...lengths] = splitValue(shadow, " ");
    const [x, y, blur, spread] = lengths.map((length) => pixelsOf(length, 0));
    const reach = spread - blur;
    if (lengths.includes("inset") || alphaOf(colour) < OPAQUE || reach < THICK_BORDER) continue;
    const { width, height } = item.boxes;
    const solid = rectangle(x - reach, y - reach, x + width + reach, y + height + reach);
    return item.boxes.onPage(without([solid], [item.boxes.local("border-box")]));
  }
  return [];
}

/**
 * How a cover acts on one item, given the effects that apply to the cover and not to the item.
 * @param {Cover} cover
 * @param {Item} item
 */
export function strengthAgainst(cover, item) {
  let { alpha, kind } = cover;
  let effect = cover.item.inherited.effect;
  for (; effect && !effect.owner.contains(item); effect = effect.outer) {
    alpha *= effect.opacity;
    if (effect.shapeless) kind = "unknown";
  }
  return { alpha, kind };
}
