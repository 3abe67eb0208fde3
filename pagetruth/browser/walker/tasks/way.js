// What a visitor must do before an element can be pressed: turn the wheel, or decline a notice.

import { ancestorsOf, clientRectOf, isBodyOrRoot, matchesSelector, selfAndAbove } from "../dom.js";
import { findNotices, waysOutOf } from "../overlays/consent.js";
import { floats } from "../overlays/layers.js";
import { findPopups } from "../overlays/popups.js";
import { elementsAt, screenShareOf } from "../settle/screen.js";
import { pageStep } from "../states/scrollers.js";

const NOTCH = 100;
const SPOT_SHARES = [0.5, 0.7, 0.3, 0.9, 0.1, 0.98, 0.02];
const HAS_OWN_WHEEL = "iframe, canvas, select, [type=number], [type=range]";

/** @param {Element} element */
const scrollsDown = (element) =>
  element !== document.scrollingElement &&
  element.scrollHeight > element.clientHeight + 1 &&
  /auto|scroll/.test(getComputedStyle(element).overflowY) &&
  (!isBodyOrRoot(element) ||
    (element === document.body &&
      getComputedStyle(document.documentElement).overflowY !== "visible"));

/** @type {(element: Element) => Element | null} or null for the page */
const scrollerAround = (element) => ancestorsOf(element).find(scrollsDown) ?? null;

/** @param {Element | null} scroller the part of it that is on the screen */
function windowOf(scroller) {
  const whole = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const { left, top, right, bottom } = scroller ? clientRectOf(scroller) : whole;
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return new DOMRect(x, y, Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y);
}

/** @param {Element | null} scroller */
function wheelPointIn(scroller) {
  const { x, y, width, height } = windowOf(scroller);
  const spots = SPOT_SHARES.flatMap((across) =>
    SPOT_SHARES.map((down) => [x + width * across, y + height * down].map(Math.round)),
  );
  return spots.find(([left, top]) => {
    const [hit] = elementsAt(left, top);
    if (!hit || matchesSelector(hit, HAS_OWN_WHEEL)) return false;
    return (scrollsDown(hit) ? hit : scrollerAround(hit)) === scroller;
  });
}

/**
 * One turn of the wheel, by a screen at most.
 * @param {Element | null} scroller
 * @param {number} distance
 */
function turnIn(scroller, distance) {
  const box = scroller ?? document.scrollingElement ?? document.documentElement;
  const room = distance < 0 ? box.scrollTop : box.scrollHeight - box.clientHeight - box.scrollTop;
  const step = scroller ? Math.min(windowOf(scroller).height * 0.85, pageStep()) : pageStep();
  const notches = Math.min(Math.round(Math.abs(distance) / NOTCH), Math.floor(step / NOTCH) || 1);
  const point = notches && room >= 1 && wheelPointIn(scroller);
  return point ? { point, delta: [0, Math.sign(distance) * notches * NOTCH] } : null;
}

/** @type {(element: Element) => {point: number[], delta: number[]} | null} */
export function turnTowards(element) {
  const [scroller, { top, bottom }] = [scrollerAround(element), clientRectOf(element)];
  const shown = windowOf(scroller);
  const turn = turnIn(scroller, (top + bottom - shown.top - shown.bottom) / 2);
  if (!scroller) return turn;
  const own = clientRectOf(scroller);
  const isInside = top >= own.top && bottom <= own.bottom;
  const isAway = shown.height < Math.min(own.height, innerHeight) * 0.6;
  return isInside || isAway ? (turnTowards(scroller) ?? turn) : turn;
}

/** Down whatever is in the middle of the screen. */
export function turnDown() {
  const [hit] = elementsAt(innerWidth * 0.6, innerHeight / 2);
  const scroller = hit ? ancestorsOf(hit).findLast(scrollsDown) : null;
  return turnIn(null, Infinity) ?? (scroller ? turnIn(scroller, Infinity) : null);
}

/**
 * The button that declines or closes what blocks the page or lies over `target`. None accepts.
 * @type {(target: Element | null) => {closer: Element | undefined, isBarred: boolean}}
 */
export function wayPast(target) {
  const { left = -1, top = -1, width = 0, height = 0 } = target ? clientRectOf(target) : {};
  const [over] = elementsAt(left + width / 2, top + height / 2);
  const [middle] = elementsAt(innerWidth / 2, innerHeight / 2);
  /** @param {Element} e */
  const holdsTarget = (e) => selfAndAbove(target).includes(e);
  const isVeiled = selfAndAbove(middle).some(
    (e) => floats(e) && screenShareOf(e) > 0.9 && !holdsTarget(e),
  );
  /** @param {Element} layer */
  const blocks = (layer) =>
    !holdsTarget(layer) &&
    (isVeiled || [over, middle].some((hit) => selfAndAbove(hit).includes(layer)));
  const notices = findNotices(false);
  const popups = findPopups().filter(
    ({ layer }) => blocks(layer) && !notices.some((n) => layer.contains(n) || n.contains(layer)),
  );
  const blocking = notices.filter(blocks);
  const closer = blocking.flatMap(waysOutOf)[0] ?? popups[0]?.closer;
  return { closer, isBarred: isVeiled && blocking.length > 0 };
}
