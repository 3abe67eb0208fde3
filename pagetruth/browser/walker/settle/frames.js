// Chromium does not paint a frame from another origin while it is outside the viewport.

/** @import { Item } from "../tree/item.js" */
import { allElements, ancestorsOf, clientRectOf } from "../dom.js";
import { boundsMeet } from "../geometry/shapes.js";
import { toUndo } from "../undo.js";

/** @param {Item} frame */
export function isLeftUnpainted({ element, bounds, view }) {
  const inner = /** @type {HTMLIFrameElement} */ (element).contentDocument;
  const isForeign = !inner || inner.querySelector("iframe") !== null;
  return isForeign && bounds !== null && !boundsMeet(bounds, view.viewport);
}

/** @type {Animation[]} */
let veils = [];

/**
 * Scroll a frame into view, with nothing that follows the viewport in front of it.
 * @param {Item} frame
 * @returns {number} how far that moved it down the page, as it does in a sticky column
 */
export function showFrame({ element, bounds }) {
  for (const veil of veils) veil.cancel();
  const ancestors = new Set([element, ...ancestorsOf(element)]);
  veils = allElements()
    .filter((e) => !ancestors.has(e) && /fixed|sticky/.test(getComputedStyle(e).position))
    .map((e) =>
      Element.prototype.animate.call(e, { opacity: [0, 0] }, { duration: 1, fill: "both" }),
    );
  for (const veil of veils) toUndo(() => veil.cancel());
  const top = bounds?.top ?? 0;
  scrollTo({ top: top - innerHeight / 3, behavior: "instant" });
  return clientRectOf(element).top + scrollY - top;
}
