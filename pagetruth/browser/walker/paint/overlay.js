/** @import { Item } from "../tree/item.js" */
/** @import { Cover } from "./covers.js" */
import { areaOf, boundsMeet, within } from "../geometry/shapes.js";
import { strengthAgainst } from "./covers.js";

const NOTICEABLE_ALPHA = 0.2;
const LARGE_SHARE = 0.5;

/**
 * Whether a fixed layer over most of the first screen, or a dialog, lies over other text.
 * @param {Item[]} items
 * @param {Cover[]} covers
 */
export function hasOverlay(items, covers) {
  const { viewport } = items[0].view;
  return covers.some((cover) => {
    const { item, region, order } = cover;
    const isLarge = areaOf(within(region, [viewport])) >= areaOf([viewport]) * LARGE_SHARE;
    if (!(isLarge || item.category === "dialog" || item.parent?.category === "dialog"))
      return false;
    const layer = item.closest((a) => a.computed.position === "fixed" || a.inherited.topLayer);
    const { alpha } = strengthAgainst(cover, items[0]);
    if (!layer || item.hidden || alpha < NOTICEABLE_ALPHA) return false;
    return items.some(
      (other) =>
        !layer.contains(other) &&
        (!other.hidden || other.hidden === "covered") &&
        other.lines.some((line) => line.order < order && boundsMeet(line.bounds, cover.bounds)),
    );
  });
}
