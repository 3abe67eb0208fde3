// Scrolling the page for a wheel or a key. Chromium scrolls the boxes and frames in it, but not the
// page itself, because of the launch flag that lets a screenshot reach below the viewport.

import { allElements, isBodyOrRoot } from "../dom.js";

const [ARROW_STEP, PAGE_KEY_SHARE, TO_THE_END] = [40, 0.875, 1e7];
const TAKES_KEYS = "input, textarea, select, audio, video, :read-write";

/** @type {{event: Event, path: Element[]} | null} */
let lastInput = null;
let offsetsBefore = "";

const scrollOffsets = () =>
  allElements()
    .flatMap((e) => (e.scrollTop || e.scrollLeft ? [e.scrollLeft, e.scrollTop] : []))
    .join(" ");

/** @param {Event} event */
function noteInput(event) {
  lastInput = { event, path: event.composedPath().filter((e) => e instanceof Element) };
}

export function watchScrollInput() {
  [lastInput, offsetsBefore] = [null, scrollOffsets()];
  for (const type of ["wheel", "keydown"]) addEventListener(type, noteInput, true);
}

/**
 * What became of the input in this frame since `watchScrollInput`.
 * @param {number[] | null} wheelDelta
 * @returns {{hasMoved: boolean, left: number[] | null}} `left` is the distance left for the page
 */
export function scrollOutcome(wheelDelta) {
  const hasMoved = scrollOffsets() !== offsetsBefore;
  if (!lastInput || lastInput.event.defaultPrevented || lastInput.path.some(keepsScroll))
    return { hasMoved, left: null };
  const { event, path } = lastInput;
  return { hasMoved, left: event instanceof KeyboardEvent ? keyDelta(event, path[0]) : wheelDelta };
}

/** @param {Element} element */
function keepsScroll(element) {
  if (isBodyOrRoot(element)) return false;
  const { overflowY, overscrollBehaviorY } = getComputedStyle(element);
  return /auto|scroll/.test(overflowY) && overscrollBehaviorY !== "auto";
}

/** @type {(event: KeyboardEvent, focused: Element) => number[] | null} */
function keyDelta({ key, shiftKey }, focused) {
  if (focused.matches(key === " " ? `${TAKES_KEYS}, button, summary` : TAKES_KEYS)) return null;
  const screen = Math.round(innerHeight * PAGE_KEY_SHARE);
  /** @type {Record<string, number[]>} */
  const deltas = {
    ArrowLeft: [-ARROW_STEP, 0],
    ArrowRight: [ARROW_STEP, 0],
    ArrowUp: [0, -ARROW_STEP],
    ArrowDown: [0, ARROW_STEP],
    PageUp: [0, -screen],
    PageDown: [0, screen],
    " ": [0, shiftKey ? -screen : screen],
    Home: [0, -TO_THE_END],
    End: [0, TO_THE_END],
  };
  return deltas[key] ?? null;
}

/**
 * Not along an axis that the page has locked, as it does behind a dialog.
 * @param {number[]} delta
 */
export function scrollAsUser([x, y]) {
  const root = getComputedStyle(document.documentElement);
  const style = root.overflow === "visible" ? getComputedStyle(document.body) : root;
  const isFree = (/** @type {string} */ overflow) => !/hidden|clip/.test(overflow);
  const [left, top] = [isFree(style.overflowX) ? x : 0, isFree(style.overflowY) ? y : 0];
  scrollBy({ left, top, behavior: "instant" });
}
