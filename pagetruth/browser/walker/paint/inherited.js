// What an element takes from its ancestors: transforms, clips, opacity.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
/** @import { View } from "../tree/view.js" */
import { filterAmount, pixelsOf, splitValue } from "../css.js";
import { attributeOf, isRendered, matchesSelector } from "../dom.js";
import { clipPathRegion, clipRectRegion } from "../geometry/clip-path.js";
import { rectangle, within } from "../geometry/shapes.js";

/**
 * An effect on an element and its descendants as one picture. It weakens them as a cover for
 * what is outside the element, and not for one another.
 * @typedef {object} Effect
 * @property {Item} owner
 * @property {number} opacity
 * @property {boolean} shapeless whether only the pixels can tell what it leaves
 * @property {Effect | null} outer
 */

/**
 * @typedef {object} Inherited
 * @property {DOMMatrixReadOnly} transform those so far, flattened, without their translation
 * @property {DOMMatrixReadOnly | null} space the transforms so far within a 3D scene
 * @property {number} depth its distance towards the viewer in that scene
 * @property {Shape[]} clip what clips the element itself
 * @property {Shape[]} flowClip what clips its text and its children in normal flow
 * @property {Shape[]} absoluteClip
 * @property {Shape[]} fixedClip
 * @property {number} opacity
 * @property {Effect | null} effect
 * @property {boolean} recoloured
 * @property {boolean} backFace
 * @property {boolean} inert
 * @property {boolean} topLayer
 * @property {boolean} isMasked itself, by a shape that is not known here
 * @property {boolean} skipsText
 * @property {string | null} uncertain
 */

const FAR = 1e6;
const ILLEGIBLE_BLUR = 3;

/**
 * @param {View} view
 * @returns {Inherited}
 */
function outermostInherited({ opening: { toPage, region, uncertain } }) {
  return {
    transform: new DOMMatrix([...toPage.slice(0, 4), 0, 0]),
    space: null,
    depth: 0,
    clip: region,
    flowClip: region,
    absoluteClip: region,
    fixedClip: region,
    opacity: 1,
    effect: null,
    recoloured: false,
    backFace: false,
    inert: false,
    topLayer: false,
    isMasked: false,
    skipsText: false,
    uncertain,
  };
}

/** @param {Item} item whose parent has been through this */
export function findInherited(item) {
  const { element, computed, style } = item;
  const topLayer = item.stacks && !item.pseudo && matchesSelector(element, ":modal, :popover-open");
  const above = item.parent && !topLayer ? item.parent.inherited : outermostInherited(item.view);
  const inherited = { ...above, topLayer, isMasked: false, depth: 0, clip: above.flowClip };
  item.inherited = inherited;
  inherited.inert ||= attributeOf(element, "inert") !== null;
  // Content that is skipped, as in a closed <details>, may still have boxes from earlier.
  if (item.bounds && (item.pseudo ? above.skipsText : !isRendered(element))) item.bounds = null;
  if (!item.bounds) return;
  inherited.skipsText = false;
  if (item.inSvg) {
    inherited.opacity *= Number(computed.opacity);
    return;
  }

  if (computed.position === "absolute") inherited.clip = above.absoluteClip;
  if (computed.position === "fixed") inherited.clip = above.fixedClip;
  const contain = item.stacks ? containmentOf(style) : "";
  const transforms = (item.stacks || above.space) && !item.isInline && applyTransform(item, above);
  if (!transforms) inherited.space = null;
  const filters = item.stacks && applyEffects(item);
  applyShapeClips(item);

  const overflow = overflowRegion(item, contain);
  inherited.flowClip = overflow ? within(inherited.clip, overflow) : inherited.clip;
  const holdsFixed = item.parent && (transforms || filters || /layout|paint/.test(contain));
  if (holdsFixed) inherited.fixedClip = inherited.flowClip;
  if (holdsFixed || computed.position !== "static") inherited.absoluteClip = inherited.flowClip;
  inherited.skipsText =
    (element instanceof HTMLDetailsElement && !element.open && !item.pseudo) ||
    (item.stacks && style.contentVisibility === "hidden");
}

/** @param {CSSStyleDeclaration} style */
function containmentOf(style) {
  if (style.contentVisibility !== "visible") return "layout paint";
  return style.contain.replace(/strict|content/, "layout paint");
}

/** @type {(item: Item, above: Inherited) => boolean} whether it counts as transformed */
function applyTransform({ style, inherited }, above) {
  const own = ownTransform(style);
  const isScene = style.transformStyle === "preserve-3d";
  const facing = own && above.space ? above.space.multiply(own) : (own ?? above.space);
  if (facing && style.backfaceVisibility === "hidden" && facing.inverse().m33 < 0) {
    inherited.backFace = true;
  }
  inherited.depth = above.space && facing ? facing.m43 : 0;
  inherited.space = isScene ? (facing ?? new DOMMatrix()) : null;
  if (own)
    inherited.transform = above.transform.multiply(
      new DOMMatrix([own.a, own.b, own.c, own.d, 0, 0]),
    );
  if (facing && Math.abs(facing.m13) + Math.abs(facing.m23) > 0.05)
    inherited.uncertain = "distorted";
  return Boolean(
    own ||
      isScene ||
      style.translate !== "none" ||
      style.perspective !== "none" ||
      /transform|translate|rotate|scale|perspective|filter/.test(style.willChange),
  );
}

/** @param {CSSStyleDeclaration} style */
function ownTransform({ rotate, scale, transform }) {
  const steps = [];
  if (rotate !== "none") {
    const parts = rotate.split(" ");
    const axis = parts.length === 2 ? parts.shift()?.toUpperCase() : parts.length > 2 ? "3d" : "";
    steps.push(`rotate${axis}(${parts.join(",")})`);
  }
  if (scale !== "none") steps.push(`scale(${scale.split(" ").slice(0, 2).join(",")})`);
  if (transform !== "none") steps.push(transform);
  try {
    return steps.length ? new DOMMatrix(steps.join(" ")) : null;
  } catch {
    return new DOMMatrix(); // percentages, which only translate
  }
}

/** @type {(item: Item) => boolean} whether it has a filter */
function applyEffects(item) {
  const { style, inherited } = item;
  const { filter } = style;
  const opacity = Number(item.computed.opacity) * (filterAmount(filter, "opacity") ?? 1);
  const blur = filterAmount(filter, "blur") ?? 0;
  const blends = style.mixBlendMode !== "normal";
  const shapeless = blur > 1 || style.maskImage !== "none" || inherited.uncertain === "distorted";
  inherited.opacity *= opacity;
  inherited.recoloured ||= blends || filter !== "none";
  if (blur >= ILLEGIBLE_BLUR) inherited.uncertain = "blurred";
  if (opacity < 1 || blends || shapeless) {
    inherited.effect = {
      owner: item,
      opacity: blends ? 0 : opacity,
      shapeless,
      outer: inherited.effect,
    };
  }
  return filter !== "none" || style.backdropFilter !== "none";
}

/**
 * Unlike overflow, these clip every descendant, however it is positioned.
 * @param {Item} item
 */
function applyShapeClips(item) {
  const { style, inherited } = item;
  const path = item.stacks ? style.clipPath : "none";
  const rect = /absolute|fixed/.test(item.computed.position) ? style.clip : "auto";
  const isMasked = item.stacks && style.maskImage !== "none";
  if (rect !== "auto") {
    const region = clipRectRegion(rect, item.boxes);
    inherited.clip = within(inherited.clip, region);
    inherited.fixedClip = within(inherited.fixedClip, region);
  }
  if (path === "none" && !isMasked) return;
  const region =
    path === "none" ? item.boxes.rounded("border-box") : clipPathRegion(path, item.boxes);
  if (region) inherited.clip = within(inherited.clip, region);
  else inherited.effect = { owner: item, opacity: 1, shapeless: true, outer: inherited.effect };
  inherited.isMasked = isMasked || !region;
  // Positioned descendants also take on whatever clips this element.
  inherited.absoluteClip = inherited.fixedClip = inherited.clip;
}

/** @type {(item: Item, contain: string) => Shape[] | null} */
function overflowRegion(item, contain) {
  if (
    !item.content.length ||
    item.isInline ||
    /^table-(row|head|foot)/.test(item.computed.display)
  ) {
    return null;
  }
  const containsPaint = contain.includes("paint");
  const overflow = containsPaint ? "clip" : item.style.overflow;
  if (overflow === "visible" || (!containsPaint && givesOverflowToViewport(item))) return null;
  const [across, down = across] = overflow.split(" ");
  const margin = overflow === "clip" ? splitValue(item.style.overflowClipMargin, " ") : [];
  const edge = margin.find((part) => part.endsWith("-box")) ?? "padding-box";
  const reach = pixelsOf(margin.at(-1) ?? "0", 0);
  const [x, y] = [across, down].map((value) => (value === "visible" ? FAR : reach));
  if (!x && !y) return item.boxes.rounded(edge);
  const { left, top, right, bottom } = item.boxes.local(edge);
  return item.boxes.onPage([rectangle(left - x, top - y, right + x, bottom + y)]);
}

/** @param {Item} item */
function givesOverflowToViewport({ tag, parent }) {
  return !parent || (tag === "body" && !parent.parent && parent.style.overflow === "visible");
}
