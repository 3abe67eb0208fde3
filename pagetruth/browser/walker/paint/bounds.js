// Each element's final visible box.

/** @import { Item } from "../tree/item.js" */
import { alphaOf } from "../css.js";
import { areaOf, boundsOf, within } from "../geometry/shapes.js";

const WITHOUT_OWN_PLACE = new Set(["empty", "covered"]);

/**
 * @param {Item} item whose children have their bounds
 * @param {boolean} inDoubt
 */
export function findVisibleBounds(item, inDoubt) {
  const lines = item.lines.flatMap((line) => line.seen ?? []);
  let [whole, parts] = [item.shape, item.hidden ? [] : item.seen];
  if (showsOnlyItsBackground(item) && item.picture) {
    whole = item.picture.region;
    parts = within(parts, whole);
    if (!parts.length) item.hidden ??= "clipped";
  }
  item.fraction = parts.length
    ? areaOf(parts) / areaOf(whole)
    : areaOf(lines) / areaOf(item.lines.map((line) => line.bounds)) || 0;
  if (item.pseudo && !item.paints) parts = lines;
  else if (!item.paints || !parts.length) parts = [...parts, ...lines];

  if (isSeenThroughChildren(item)) {
    const shown = item.children.filter(
      (child) =>
        child.visibleBounds && (!parts.length || !/absolute|fixed/.test(child.computed.position)),
    );
    parts = [...parts, ...shown.flatMap((child) => child.visibleBounds ?? [])];
    if (shown.length) {
      item.hidden = null;
      item.fraction ||= Math.max(...shown.slice(0, 100).map((child) => child.fraction));
    }
  }
  if (item.mark) {
    parts = [...parts, item.mark];
    item.hidden = null;
    item.fraction ||= 1;
  }
  if (!parts.length) item.hidden ??= "empty";
  if (item.hidden) return;
  item.visibleBounds = boundsOf(parts);
  if (item.picture?.kind === "content" && !item.picture.loaded) item.uncertain = "not_loaded";
  item.uncertain ??= item.inherited.uncertain ?? (inDoubt ? "maybe_covered" : null);
}

/** @param {Item} item */
function showsOnlyItsBackground({ picture, category, computed }) {
  const isImage = category === "image" || category === "icon";
  return isImage && picture?.kind === "background" && !alphaOf(computed["background-color"]);
}

/**
 * An inline link is as large as the image in it, and a list of floats is as large as they are.
 * @param {Item} item
 */
function isSeenThroughChildren({ paints, hidden, isInline, category, computed }) {
  if (paints || (hidden && !WITHOUT_OWN_PLACE.has(hidden))) return false;
  return isInline || computed.display === "contents" || (hidden !== null && category !== null);
}
