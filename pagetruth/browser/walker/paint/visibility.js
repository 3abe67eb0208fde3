// What can be seen of each element and line, once clips and covers are taken away.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
/** @import { Cover } from "./covers.js" */
import { fragmentsOf, isUpright } from "../geometry/boxes.js";
import { Grid } from "../geometry/grid.js";
import {
  areaOf,
  boundsMeet,
  boundsOf,
  hasArea,
  heightOf,
  widthOf,
  within,
  without,
} from "../geometry/shapes.js";
import { coversOf, isDecorated, OPAQUE, paintsOwnBox, strengthAgainst } from "./covers.js";
import { inkOf, isSliver, linesOf } from "./lines.js";
import { isClearPixel, pictureOf } from "./pictures.js";

const MAX_PIECES = 400;
const THINNEST_PIECE = 0.75;
const SMALLEST_CRUMB = 10;
const BOX_TOLERANCE = 2;

/**
 * Why nothing of an item is painted, wherever it lies.
 * @param {Item} item
 */
function unpaintedReason({ bounds, computed, style, inherited, parent }) {
  const isBoxless = computed.display === "contents" && parent?.hidden !== "not_rendered";
  if (!bounds && !isBoxless) return "not_rendered";
  if (style.visibility !== "visible") return "invisible";
  if (inherited.opacity <= 1 - OPAQUE) return "transparent";
  return inherited.backFace ? "back_face" : null;
}

/**
 * Find what an item would paint if nothing were in the way.
 * @param {Item} item
 */
export function findShape(item) {
  const { bounds } = item;
  item.hidden = unpaintedReason(item);
  if (!item.hidden && isClearPixel(item) && !isDecorated(item)) item.hidden = "transparent";
  if (item.hidden) return;
  item.lines = item.inherited.skipsText ? [] : linesOf(item);
  if (item.lines.length) item.ink = inkOf(item);
  item.paints = paintsOwnBox(item) || item.generatedPicture !== null;
  if (!bounds || !hasArea(bounds)) return;
  item.picture = pictureOf(item);
  const { picture } = item;
  const isRounded = item.paints && item.computed["border-radius"] !== "0px";
  if (picture?.kind === "content") item.shape = picture.region;
  else if (item.inSvg) item.shape = [bounds];
  else {
    const isPlain = !isRounded && isUpright(item.inherited.transform);
    const fragments = item.isInline ? fragmentsOf(item) : null;
    item.shape = fragments ?? (isPlain ? [bounds] : item.boxes.rounded("border-box"));
  }
}

export class Visibility {
  /** @type {Grid<Cover>} */
  covers = new Grid();
  /** @type {Cover[]} */
  allCovers = [];
  /** @type {Map<Item, Set<Cover>>} The covers that leave an item's label in doubt. */
  doubts = new Map();
  /** @type {Item[]} */
  painted;

  /** @param {Item[]} items */
  constructor(items) {
    this.painted = items.filter((item) => !item.hidden);
    this.allCovers = this.painted.flatMap((item) => (item.bounds ? coversOf(item) : []));
    for (const cover of this.allCovers) {
      if (cover.alpha >= OPAQUE) this.covers.add(cover, cover.bounds);
    }
    for (const item of this.painted) this.assess(item);
    /** Those whose mask or SVG clip has yet to be measured. A masked icon keeps its whole box. */
    this.masked = new Set(
      this.painted.filter(
        (item) => item.inherited.isMasked && item.seen.length && item.picture?.kind !== "mask",
      ),
    );
  }

  /** @param {Item} item */
  assess(item) {
    const { inherited, lines } = item;
    this.doubts.delete(item);
    const unclipped = within(item.shape, inherited.clip);
    // A box that paints nothing is seen through its content, which is painted later.
    const order = item.paints ? item.order : item.inside.order;
    item.seen = this.#uncovered(unclipped, order, item, false);

    const hasInk = item.ink !== "none";
    let hasUnclippedLine = false;
    for (const line of lines) {
      const shown = hasInk ? within([line.bounds], inherited.flowClip) : [];
      line.seen = null;
      if (!shown.length || isSliver(line, boundsOf(shown))) continue;
      hasUnclippedLine = true;
      const left = this.#uncovered(shown, line.order, item, true);
      if (left.length && !isSliver(line, boundsOf(left))) line.seen = boundsOf(left);
    }

    const isBareText = lines.length > 0 && !item.paints && item.last === item.index;
    const hasSeenLine = lines.some((line) => line.seen);
    if (hasSeenLine || (item.seen.length && !isBareText)) item.hidden = null;
    else if (isBareText && !hasInk) item.hidden = "transparent";
    else if (hasUnclippedLine || (unclipped.length && !isBareText)) item.hidden = "covered";
    else item.hidden = placeReason(item, isBareText);
  }

  /**
   * Let an item that paints nothing there be seen in a region, where `face` is drawn for it.
   * @type {(item: Item, region: Shape[], face: Item[]) => void}
   */
  show(item, region, face) {
    const order = Math.max(item.order, ...face.map((part) => part.inside.order));
    item.shape = region;
    item.seen = this.#uncovered(region, order, item, false);
    item.hidden = item.seen.length ? null : "covered";
    item.paints = true;
  }

  /** @type {(region: Shape[], order: number, item: Item, isText: boolean) => Shape[]} */
  #uncovered(region, order, item, isText) {
    if (!region.length) return region;
    const bounds = boundsOf(region);
    const above = this.covers.near(
      bounds,
      (c) => c.order > order && boundsMeet(c.bounds, bounds) && (isText || !item.contains(c.item)),
    );
    if (!above.length) return region;

    const doubtful = [];
    let left = region;
    for (const cover of above.sort((a, b) => b.area - a.area)) {
      const { alpha, kind } = strengthAgainst(cover, item);
      if (alpha < OPAQUE) continue;
      if (kind !== "solid") doubtful.push(cover);
      else if (left.length < MAX_PIECES) left = withoutCrumbs(left, cover.region);
      if (!left.length) return left;
    }
    const relevant = doubtful.filter((cover) => within(left, cover.region).length);
    if (relevant.length && (item.frameId || wouldChangeLabel(left, relevant))) {
      this.doubts.set(item, new Set([...(this.doubts.get(item) ?? []), ...relevant]));
    }
    return left;
  }
}

/**
 * Rounded corners and fractions of a pixel leave specks that would stretch the bounds.
 * @type {(region: Shape[], holes: Shape[]) => Shape[]}
 */
function withoutCrumbs(region, holes) {
  const untouched = new Set(region);
  return without(region, holes).filter(
    (piece) =>
      untouched.has(piece) ||
      (areaOf([piece]) / Math.max(widthOf(piece), heightOf(piece)) >= THINNEST_PIECE &&
        (!piece.points || areaOf([piece]) >= SMALLEST_CRUMB)),
  );
}

/** @type {(region: Shape[], covers: Cover[]) => boolean} */
function wouldChangeLabel(region, covers) {
  let left = region;
  for (const cover of covers)
    if (left.length < MAX_PIECES) left = withoutCrumbs(left, cover.region);
  if (areaOf(left) < areaOf(region) / 2) return true;
  const [before, after] = [boundsOf(region), boundsOf(left)];
  return (
    Math.max(widthOf(before) - widthOf(after), heightOf(before) - heightOf(after)) > BOX_TOLERANCE
  );
}

/** @type {(item: Item, isBareText: boolean) => string} */
function placeReason({ shape, lines, view }, isBareText) {
  const whole = isBareText || !shape.length ? lines.map((line) => line.bounds) : shape;
  if (!whole.length) return "empty";
  const bounds = boundsOf(whole);
  if (boundsMeet(bounds, view.page)) return "clipped";
  return bounds.top >= view.page.bottom - 1 ? "beyond_cut" : "off_page";
}
