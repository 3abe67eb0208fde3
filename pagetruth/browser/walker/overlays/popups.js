// Closing newsletter, sign-in and advertising pop-ups, as a visitor would.
//
// A pop-up floats over a page that has content of its own, and either solicits or came unasked.
// One that a visitor could not close either, such as a paywall, stays. An advertisement does not.

import {
  allWithin,
  attributeOf,
  clientRectOf,
  isShowing,
  matchesSelector,
  selfAndAbove,
} from "../dom.js";
import { elementsAt, screenShareOf, shownTextOf } from "../settle/screen.js";
import { pageTextLength } from "../settle/veil.js";
import { findNotices } from "./consent.js";
import {
  DIALOGS,
  hideLayer,
  isBackdrop,
  isPressable,
  labelOf,
  liftBlockade,
  namesOf,
  press,
} from "./layers.js";
import { AD_NAME, CLOSER_NAME, CLOSES, POPUP_NAME, SOLICITS } from "./popup-words.js";
import { folded } from "./words.js";

/** As shares of the screen: its middle, and where boxes slide in. */
const POPUP_SPOTS = [
  [0.5, 0.5],
  [0.5, 0.95],
  [0.12, 0.85],
  [0.88, 0.85],
  [0.88, 0.2],
];
const MAX_POPUP_ELEMENTS = 600;
const MAX_POPUP_TEXT = 1500;
const MAX_POPUP_LINKS = 12;
const LEAST_TEXT_BEHIND = 20;
const SMALLEST_POPUP = 0.03;
const LARGEST_CROSS = 64;

/** @typedef {{layer: Element, closer: Element | undefined, isModal: boolean}} Popup */

/** @type {Set<Element>} */
let thereFromStart = new Set();
let keepsThoseFromStart = false;
/** @type {Popup[]} */
let closing = [];

function floatingLayers() {
  const layers = POPUP_SPOTS.flatMap(([x, y]) => {
    const hits = elementsAt(innerWidth * x, innerHeight * y);
    const above = selfAndAbove(hits[0]);
    const isOnBackdrop = () => hits.slice(1).some((hit) => !above.includes(hit) && isBackdrop(hit));
    return (
      above.findLast(isLayer) ??
      above.findLast((e) => getComputedStyle(e).position === "absolute" && isOnBackdrop()) ??
      []
    );
  });
  return [...new Set(layers)].filter((layer) => isShowing(layer));
}

/** @param {Element} element one of those at a spot; an app's shell is fixed too, but holds more */
function isLayer(element) {
  const { position } = getComputedStyle(element);
  if (position !== "fixed" && !(position === "absolute" && matchesSelector(element, DIALOGS)))
    return false;
  return allWithin(element, MAX_POPUP_ELEMENTS).length < MAX_POPUP_ELEMENTS;
}

/** @param {boolean} areWanted whether the user's own steps may have opened them */
export function noteLayers(areWanted) {
  thereFromStart = new Set(floatingLayers());
  keepsThoseFromStart = areWanted;
}

/**
 * @param {Element} layer
 * @returns {Popup[]}
 */
function asPopup(layer) {
  const isUnasked = !thereFromStart.has(layer);
  if (!isUnasked && keepsThoseFromStart) return [];
  const all = allWithin(layer).filter(isShowing);
  /** @param {string} selector */
  const count = (selector) => all.filter((element) => matchesSelector(element, selector)).length;
  const text = shownTextOf(all);
  if (text.length > MAX_POPUP_TEXT || count("a") > MAX_POPUP_LINKS || count("main, nav")) return [];
  if (Math.max(...all.map(screenShareOf)) < SMALLEST_POPUP) return [];

  const names = all.map(
    (e) => `${namesOf(e)} ${e.localName === "iframe" ? attributeOf(e, "src") : ""}`,
  );
  const isPictured = text.length < 100 && count("iframe, img, ins") > 0;
  const isAd = isPictured && names.some((name) => AD_NAME.test(name));
  const isNamed = names.some((name) => POPUP_NAME.test(name));
  const solicits = isAd || isNamed || count("[type=email]") > 0 || SOLICITS.test(folded(text));
  const { left, top, right, bottom } = clientRectOf(layer);
  const [x, y] = [innerWidth / 2, innerHeight / 2];
  const isModal = left < x && x < right && top < y && y < bottom;
  if (!isUnasked && !isModal && top <= 0 && right - left >= innerWidth * 0.9) return []; // a header
  const closer = closerAmong(all);
  // The button of another site's frame is out of reach.
  const canGo = closer || isAd || (isNamed && count("iframe") > 0 && !text);
  const isBottomBar = !isModal && bottom >= innerHeight - 2 && right - left >= innerWidth * 0.9;
  if (!canGo || !(solicits || isBottomBar || (isUnasked && isModal))) return [];
  return pageTextLength() - text.length < LEAST_TEXT_BEHIND ? [] : [{ layer, closer, isModal }];
}

/** @param {Element[]} elements */
function closerAmong(elements) {
  const pressable = elements.filter(isPressable);
  /** @param {Element} element */
  const isCross = (element) =>
    labelOf(element).length < 3 && clientRectOf(element).width <= LARGEST_CROSS;
  /** @param {Element} element */
  const labelsOf = (element) =>
    ["aria-label", "title", "alt"].map((name) => folded(attributeOf(element, name) ?? ""));
  return (
    pressable.find((e) => [labelOf(e), ...labelsOf(e)].some((label) => CLOSES.test(label))) ??
    elements.find(
      (e) => isCross(e) && CLOSER_NAME.test(`${namesOf(e)} ${e.getAttributeNames()}`),
    ) ??
    pressable.find((e) => isCross(e) && isInCorner(e))
  );
}

/**
 * A wordless button at the top right of the box that it is in.
 * @param {Element} button
 */
function isInCorner(button) {
  const own = clientRectOf(button);
  const box = selfAndAbove(button)
    .map(clientRectOf)
    .find((r) => r.height > own.height * 4);
  if (!box || labelOf(button) || attributeOf(button, "href")?.match(/^[^#j]/)) return false;
  return box.right - own.right < LARGEST_CROSS / 2 && own.top - box.top < LARGEST_CROSS / 2;
}

export const findPopups = () => floatingLayers().flatMap(asPopup);

/** Press each pop-up's button for closing. True if there are any pop-ups. */
export function closePopups() {
  closing = findPopups();
  const notices = closing.length ? findNotices(false) : [];
  closing = closing.filter(
    ({ layer }) => !notices.some((n) => layer.contains(n) || n.contains(layer)),
  );
  for (const { closer } of closing) if (closer) press(closer);
  return closing.length > 0;
}

/** Hide those that did not close. True if there were any. */
export function removePopups() {
  const showing = new Set(floatingLayers());
  const left = closing.filter(({ layer }) => showing.has(layer));
  for (const { layer } of left) hideLayer(layer);
  if (left.some(({ isModal }) => isModal)) liftBlockade();
  return left.length > 0;
}
