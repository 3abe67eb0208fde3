// Where a pointer reaches an element. Points are in CSS pixels of this frame's viewport.

import { ancestorsOf, clientRectOf, clientRectsOf } from "../dom.js";
import { elementsAt } from "../settle/screen.js";

const SHARES = [0.5, 0.7, 0.3, 0.9, 0.1, 0.98, 0.02];
const TAKES_CLICKS = "button, [role=button], a, [role=link]";

/** @param {DOMRect} rect */
function onScreenPart({ left, top, right, bottom }) {
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return new DOMRect(x, y, Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y);
}

/** @param {DOMRect} rect its middle comes first */
export function pointsIn(rect) {
  const { x, y, width, height } = onScreenPart(rect);
  if (width <= 0 || height <= 0) return [];
  return SHARES.flatMap((down) => SHARES.map((across) => [x + width * across, y + height * down]));
}

/** @type {(element: Element) => Element[]} with the slots that it is drawn in */
export function drawnWithin(element) {
  const all = [];
  for (let e = element; e; e = e.assignedSlot ?? ancestorsOf(e)[0]) all.push(e);
  return all;
}

/** @type {(element: Element, point: number[]) => boolean} */
function isHit(element, [x, y]) {
  const [hit] = elementsAt(x, y);
  if (!hit) return false;
  const around = drawnWithin(hit);
  const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
  return [element, element.closest(TAKES_CLICKS), ...labels].some((e) => e && around.includes(e));
}

/**
 * @typedef {object} Aim
 * @property {{x: number, y: number} | null} position from the corner inside the border
 * @property {boolean} anywhere whether another point of the element is as good
 * @property {boolean} mayBeCovered
 */

/** @type {(element: Element, aim: Aim) => number[][]} the first is where Playwright would aim */
export function pointsOn(element, { position, anywhere, mayBeCovered }) {
  const { left, top } = clientRectOf(element);
  const all = [...clientRectsOf(element)].flatMap(pointsIn);
  const points = position
    ? [[left + element.clientLeft + position.x, top + element.clientTop + position.y]]
    : all.slice(0, anywhere ? undefined : 1);
  return points.filter((point) => mayBeCovered || isHit(element, point));
}

/**
 * Points of a frame's document, as points of the document around it.
 * @type {(frame: HTMLElement, points: number[][], mayBeCovered: boolean) => number[][]}
 */
export function liftPoints(frame, points, mayBeCovered) {
  const [{ left, top, width }, style] = [clientRectOf(frame), getComputedStyle(frame)];
  const scale = width / frame.offsetWidth;
  const inLeft = frame.clientLeft + Number.parseFloat(style.paddingLeft);
  const inTop = frame.clientTop + Number.parseFloat(style.paddingTop);
  return points
    .map(([x, y]) => [left + (inLeft + x) * scale, top + (inTop + y) * scale])
    .filter(([x, y]) => mayBeCovered || elementsAt(x, y)[0] === frame);
}
