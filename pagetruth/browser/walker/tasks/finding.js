// Finding an element of a record in the live page, which may be another load of it.

import {
  allElements,
  ancestorsOf,
  attributeOf,
  clientRectOf,
  isBodyOrRoot,
  localNameOf,
  selfAndAbove,
} from "../dom.js";
import { elementsAt } from "../settle/screen.js";

/**
 * @typedef {object} Known
 * @property {string} tag
 * @property {Record<string, string>} attributes
 * @property {string} words the start of its text, as `lettersOf` gives it
 * @property {number[]} box where it should be in the viewport
 * @property {boolean} isUnscrolled whether that leaves out the scrolling of boxes around it
 */

const DEFINING = ["name", "type", "role"];
const TELLING = ["id", "href", "for", "value", "aria-label", "placeholder", "title", "class"];
/** A difference in an attribute or in the words counts as so many pixels of distance. */
const DIFFERENCE = 2000;
const MOST_DIFFERENCES = 3;

/** @param {Element} element as a screenshot measures it, in CSS pixels */
export function screenBoxOf(element) {
  const { left, top, width, height } = clientRectOf(element);
  const { offsetLeft, offsetTop, scale } = /** @type {VisualViewport} */ (visualViewport);
  return [left - offsetLeft, top - offsetTop, width, height].map((v) => v * scale);
}

/** @param {string} text */
export const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** @type {(element: Element, known: Known) => number} */
function distanceFrom(element, { attributes, words, box, isUnscrolled }) {
  /** @param {string} name */
  const differs = (name) => attributeOf(element, name) !== (attributes[name] ?? null);
  if (DEFINING.some(differs)) return Infinity;
  const own = screenBoxOf(element);
  for (const above of isUnscrolled ? ancestorsOf(element) : [])
    if (!isBodyOrRoot(above)) own[1] += above.scrollTop;
  const distance = own.reduce((sum, value, n) => sum + Math.abs(value - box[n]), 0);
  const hasOtherWords = !lettersOf(element.textContent ?? "").includes(lettersOf(words));
  const differences = TELLING.filter(differs).length + MOST_DIFFERENCES * Number(hasOtherWords);
  if (differences > MOST_DIFFERENCES && distance > 2) return Infinity;
  return differences * DIFFERENCE + Math.min(distance, DIFFERENCE) + distance / 1e3;
}

/** @type {(known: Known) => Element | null} */
export function findKnown(known) {
  const [x, y, width, height] = known.box;
  const atItsPlace = selfAndAbove(elementsAt(x + width / 2, y + height / 2)[0]);
  return nearestTo(known, atItsPlace, 1) ?? nearestTo(known, allElements(), Infinity);
}

/** @type {(known: Known, elements: Element[], limit: number) => Element | null} */
function nearestTo(known, elements, limit) {
  /** @type {Element | null} */
  let best = null;
  let least = limit;
  for (const element of elements) {
    const distance = localNameOf(element) === known.tag ? distanceFrom(element, known) : Infinity;
    if (distance < least) [best, least] = [element, distance];
  }
  return best;
}
