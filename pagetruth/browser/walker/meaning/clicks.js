// Where a click lands. The browser can be asked only about the viewport, so this follows its
// rules for the whole page: the last box painted at a point takes the click, seen or not.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
import { matchesSelector } from "../dom.js";
import { fragmentsOf, isUpright } from "../geometry/boxes.js";
import { Grid } from "../geometry/grid.js";
import {
  areaOf,
  boundsMeet,
  boundsOf,
  heightOf,
  holdsPoint,
  rectangle,
  widthOf,
  within,
} from "../geometry/shapes.js";
import { linesOf } from "../paint/lines.js";

/** @typedef {{item: Item | null, order: number, region: Shape[]}} Target */

const SHARES = [0.5, 0.3, 0.7, 0.1, 0.9];
const SPOTS = SHARES.flatMap((y) => SHARES.map((x) => [x, y])).sort(
  ([ax, ay], [bx, by]) => Math.hypot(ax - 0.5, ay - 0.5) - Math.hypot(bx - 0.5, by - 0.5),
);
const PIECES_TRIED = 6;
const UNTOUCHABLE = new Set(["not_rendered", "invisible", "back_face", "beyond_cut"]);

export class Clicks {
  /** @type {Grid<Target>} */
  #targets = new Grid();
  /** @type {Item[]} */
  #items;

  /** @param {Item[]} items */
  constructor(items) {
    this.#items = items;
    const modal = items
      .filter((item) => item.inherited.topLayer && matchesSelector(item.element, ":modal"))
      .sort((a, b) => b.order - a.order)[0];
    for (const item of items) {
      if (UNTOUCHABLE.has(item.hidden ?? "") || item.inherited.inert) continue;
      if ((modal && !modal.contains(item)) || item.style.pointerEvents === "none") continue;
      const { inherited } = item;
      if (!(item.inSvg && item.content.length))
        this.#add(item, item.order, within(hitShape(item), inherited.clip));
      for (const line of item.hidden === "transparent" ? linesOf(item) : item.lines) {
        this.#add(item, line.order, within([line.bounds], inherited.flowClip));
      }
    }
    this.#add(null, Infinity, items[0].view.opening.blockers);
  }

  /** @type {(item: Item | null, order: number, region: Shape[]) => void} */
  #add(item, order, region) {
    if (region.length) this.#targets.add({ item, order, region }, boundsOf(region));
  }

  /** @type {(item: Item, region: Shape[]) => void} */
  addBeneathAll(item, region) {
    this.#add(item, this.#items[0].order + 0.5, region);
  }

  /**
   * Whether a click on the middle of it meets nothing else first.
   * @param {Item} item
   */
  reaches(item) {
    const box = boundsOf(within(hitShape(item), item.inherited.clip));
    const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    return topmostAt(this.#targetsNear(x, y), x, y) === item;
  }

  /**
   * A visible point where a click lands on this control and on no other. It is on the control's
   * words or picture if it can be, since the middle of a wide link is often empty.
   * @param {Item} item
   */
  pointOn(item) {
    if (!item.visibleBounds) return null;
    const pieces = item.isInline && item.seen.length === 1 ? [] : largestOf(item.seen);
    const ink = within(largestOf(this.#inkOf(item)), [item.visibleBounds]);
    for (const piece of [
      ...(item.mark ? [item.mark] : []),
      ...ink,
      ...pieces,
      item.visibleBounds,
    ]) {
      for (const [across, down] of SPOTS) {
        const x = Math.round(piece.left + widthOf(piece) * across);
        const y = Math.round(piece.top + heightOf(piece) * down);
        if (holdsPoint(piece, x, y) && this.#landsOn(item, x, y)) return [x, y];
      }
    }
    return null;
  }

  /**
   * Its lines and pictures or, failing those, shapes such as the bars of a menu button.
   * @param {Item} control
   */
  #inkOf(control) {
    const parts = this.#items.slice(control.index, control.last + 1).filter((part) => !part.hidden);
    const content = parts.flatMap((part) =>
      /^(icon|image|video)$/.test(part.category ?? "")
        ? (part.visibleBounds ?? [])
        : part.lines.flatMap((line) => line.seen ?? []),
    );
    if (content.length || control.paints) return content;
    return parts.flatMap((part) => (part.paints && part.visibleBounds) || []);
  }

  /** @type {(x: number, y: number) => Target[]} */
  #targetsNear(x, y) {
    return this.#targets.near(rectangle(x - 1, y - 1, x + 1, y + 1), (target) =>
      target.region.some((shape) => boundsMeet(shape, rectangle(x - 2, y - 2, x + 2, y + 2))),
    );
  }

  /** @type {(item: Item, x: number, y: number) => boolean} */
  #landsOn(item, x, y) {
    const targets = this.#targetsNear(x, y);
    // The browser rounds boxes to whole pixels, so the neighbouring points must agree.
    return [-0.9, 0.9].every(
      (offset) => receiverOf(topmostAt(targets, x + offset, y + offset), item) === item,
    );
  }

  /**
   * Where things above a frame take its clicks.
   * @param {Item} frame
   */
  blockersOver(frame) {
    const bounds = boundsOf(frame.seen);
    const near = this.#targets.near(bounds, (t) => t.item === frame || t.order > frame.order);
    if (!near.some((target) => target.item === frame)) return [bounds];
    return near.flatMap((target) => (target.item === frame ? [] : within(target.region, [bounds])));
  }
}

/** @type {(targets: Target[], x: number, y: number) => Item | null} */
function topmostAt(targets, x, y) {
  let top = null;
  for (const target of targets) {
    const isHigher = !top || target.order > top.order;
    if (isHigher && target.region.some((shape) => holdsPoint(shape, x, y))) top = target;
  }
  return top?.item ?? null;
}

/** @param {Shape[]} shapes */
function largestOf(shapes) {
  return shapes.toSorted((a, b) => areaOf([b]) - areaOf([a])).slice(0, PIECES_TRIED);
}

/** @param {Item} item */
function hitShape(item) {
  if (!item.bounds) return [];
  if (item.tag === "area") return item.shape;
  if (item.isInline || item.inSvg) return fragmentsOf(item) ?? [item.bounds];
  const isPlain = item.computed["border-radius"] === "0px" && isUpright(item.inherited.transform);
  return isPlain ? [item.bounds] : item.boxes.rounded("border-box");
}

/**
 * The control that a click on `hit` operates, counting a label of `wanted` as `wanted`.
 * @type {(hit: Item | null, wanted: Item) => Item | null}
 */
function receiverOf(hit, wanted) {
  const receiver = hit?.closest(
    ({ control, element }) =>
      control || (element instanceof HTMLLabelElement && element.control === wanted.element),
  );
  if (!receiver) return null;
  const isOwnInput =
    wanted.standsFor === receiver ||
    (wanted.element instanceof HTMLLabelElement && wanted.element.control === receiver.element);
  const isOwnOption =
    receiver.control?.role === "option" &&
    wanted.control?.role === "listbox" &&
    wanted.contains(receiver);
  return !receiver.control || isOwnInput || isOwnOption ? wanted : receiver;
}
