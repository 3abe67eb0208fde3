// Finding what has scrolled, and where a wheel would scroll the same.

import { allElements, clientRectOf, isBodyOrRoot } from "../dom.js";
import { elementsAt } from "../settle/screen.js";
import { drawnWithin, pointsIn } from "./points.js";

/** @typedef {{box: Element, from: number[], to: number[]}} Move */

const USES_WHEEL = "iframe, frame, [type=number]:focus";

/** @param {Element} box */
const offsetOf = (box) => [box.scrollLeft, box.scrollTop];
const pageBox = () => document.scrollingElement ?? document.documentElement;

/** @type {(box: Element, offset: number[]) => void} */
export function scrollBox(box, [left, top]) {
  box.scrollTo({ left, top, behavior: "instant" });
}

/** @returns {Map<Element, number[]>} */
export function scrollOffsets() {
  const scrolled = allElements().filter((e) => e.scrollLeft || e.scrollTop);
  return new Map(scrolled.filter((e) => e.localName !== "input").map((e) => [e, offsetOf(e)]));
}

/**
 * Scrolls each box back to where it was.
 * @type {(before: Map<Element, number[]>) => Move[]} the outermost first
 */
export function takeBackScrolling(before) {
  const now = scrollOffsets();
  const moves = allElements()
    .filter((box) => before.has(box) || now.has(box))
    .map((box) => ({ box, from: before.get(box) ?? [0, 0], to: offsetOf(box) }))
    .filter(({ from, to }) => from.some((value, n) => Math.abs(value - to[n]) >= 1));
  for (const { box, from } of moves) scrollBox(box, from);
  return moves;
}

/** @type {(box: Element, axis: number, distance: number) => boolean} */
function keepsWheel(box, axis, distance) {
  const style = getComputedStyle(box);
  if (!distance || !/auto|scroll/.test(axis ? style.overflowY : style.overflowX)) return false;
  const room = axis ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;
  const offset = offsetOf(box)[axis] + (!axis && style.direction === "rtl" ? room : 0);
  const contains = (axis ? style.overscrollBehaviorY : style.overscrollBehaviorX) !== "auto";
  return contains || (distance > 0 ? offset < room - 1 : offset >= 1);
}

/** @type {(hit: Element, delta: number[]) => Element | null} */
function boxThatScrolls(hit, delta) {
  const root = getComputedStyle(document.documentElement);
  const isBodyThePage = root.overflow === "visible" && document.body;
  for (const box of drawnWithin(hit)) {
    if (isBodyOrRoot(box) && (isBodyThePage || box !== document.body)) break;
    if (delta.some((distance, axis) => keepsWheel(box, axis, distance))) return box;
    if (getComputedStyle(box).position === "fixed") break;
  }
  const { overflowX, overflowY } = isBodyThePage ? getComputedStyle(document.body) : root;
  const isLocked = [overflowX, overflowY].some((how, n) => delta[n] && /hidden|clip/.test(how));
  return isLocked ? null : pageBox();
}

/** @param {Move} move */
export function wheelFor({ box, from, to }) {
  const delta = to.map((value, n) => Math.round(value - from[n]));
  const area = box === pageBox() ? new DOMRect(0, 0, innerWidth, innerHeight) : clientRectOf(box);
  const points = pointsIn(area).filter(([x, y]) => {
    const [hit = document.documentElement] = elementsAt(x, y);
    return !hit.matches(USES_WHEEL) && boxThatScrolls(hit, delta) === box;
  });
  return { delta, points };
}
