// Some content fades or slides in when it is scrolled to, and out again when it is left.
// It is kept as it looked at its best.

import { clientRectOf, elementAbove, elementsBelow, isShowing, selfAndAbove } from "../dom.js";
import { forceStyle } from "../forced.js";
import { clippersOf, shareOf, strengthOf } from "./exposure.js";
import { isReplaced } from "./screen.js";

const MOVING_PROPERTIES = ["transform", "translate", "scale", "clip-path"];
const KEPT_PROPERTIES = ["opacity", "visibility", "filter", "rotate", ...MOVING_PROPERTIES];
const FAINTEST_SHOWN = 0.3;
const WHOLLY_SHOWN = 0.95;
const NOTICEABLE_GAIN = 0.08;
const MAX_BETTER_VIEWS = 6;

/**
 * @typedef {object} Watched
 * @property {number} top its place on the page
 * @property {Element[]} clippers
 * @property {number} exposure the most so far
 * @property {Record<string, string> | null} look its style at that moment
 */

/** @type {Map<Element, Watched>} */
const concealed = new Map();

/** @type {(element: Element, style: CSSStyleDeclaration, clippers: Element[]) => number} */
function exposureOf(element, style, clippers) {
  const strength = strengthOf(style);
  return strength && strength * shareOf(element, style, clippers);
}

/**
 * @param {Element} element one that is rendered
 * @param {CSSStyleDeclaration} style
 * @param {number} scrolled
 */
export function watchConcealed(element, style, scrolled) {
  const { top, bottom } = clientRectOf(element);
  if (bottom + scrolled <= innerHeight / 2 || concealed.has(element)) return;
  const isMoved = () => MOVING_PROPERTIES.some((name) => style.getPropertyValue(name) !== "none");
  if (strengthOf(style) >= WHOLLY_SHOWN && !isMoved()) return;
  const parent = elementAbove(element);
  const isInherited =
    parent && Number(style.opacity) === 1 && getComputedStyle(parent).visibility !== "visible";
  if (isInherited && !isMoved()) return;
  const clippers = clippersOf(element);
  const exposure = exposureOf(element, style, clippers);
  if (exposure < WHOLLY_SHOWN)
    concealed.set(element, { top: top + scrolled, clippers, exposure, look: null });
}

/**
 * @param {number} scrolled
 * @returns {boolean} whether anything shows better than before
 */
export function rememberRevealed(scrolled) {
  let hasGained = false;
  for (const [element, best] of concealed) {
    if (best.exposure > 0.999 || best.top > scrolled + innerHeight) continue;
    const style = getComputedStyle(element);
    const exposure = exposureOf(element, style, best.clippers);
    if (exposure <= best.exposure + (best.look ? 0 : NOTICEABLE_GAIN)) continue;
    // What travels with the viewport, such as a back-to-top button, is not content.
    const travelled = Math.abs(clientRectOf(element).top + scrolled - best.top);
    if (travelled > scrolled / 2 || style.position === "fixed") continue;
    hasGained = true;
    best.exposure = exposure;
    best.look = Object.fromEntries(
      KEPT_PROPERTIES.map((name) => [name, style.getPropertyValue(name)]),
    );
  }
  return hasGained;
}

/** @param {Element} element */
export const wasRevealed = (element) => Boolean(concealed.get(element)?.look);

/** Where to stand to see in full what was only half faded in at each stop. */
export function betterViews() {
  const halfSeen = [...concealed].filter(
    ([element, { look }]) =>
      look && Number(look.opacity) < 0.99 && getComputedStyle(element).opacity !== look.opacity,
  );
  const grain = innerHeight / 8;
  const centred = halfSeen.map(([e, { top }]) => top + (clientRectOf(e).height - innerHeight) / 2);
  const stops = new Set(centred.map((top) => Math.max(1, Math.round(top / grain)) * grain));
  return [...stops].slice(0, MAX_BETTER_VIEWS);
}

/**
 * A row that is wider than its window, as in a carousel or a running strip. Its parts move together.
 * @type {(element: Element, clippers: Element[]) => boolean}
 */
function isInStrip(element, clippers) {
  const row = elementsBelow(elementAbove(element) ?? element).filter(
    (part) => part instanceof HTMLElement && part.offsetWidth > 0,
  );
  const edges = /** @type {HTMLElement[]} */ (row).flatMap((part) => [
    part.offsetLeft,
    part.offsetLeft + part.offsetWidth,
  ]);
  const window = Math.min(innerWidth, ...clippers.map((clipper) => clientRectOf(clipper).width));
  return Math.max(...edges) - Math.min(...edges) > window * 1.2;
}

/** @returns {boolean} whether things took turns in a place that stands still */
export function keepRevealed() {
  let tookTurns = false;
  for (const [element, { look, exposure, clippers }] of concealed) {
    const parent = look && exposure >= FAINTEST_SHOWN && elementAbove(element);
    if (!parent || !isShowing(parent)) continue;
    const style = getComputedStyle(element);
    if (exposureOf(element, style, clippers) > exposure - NOTICEABLE_GAIN) continue;
    if (strengthOf(style) >= WHOLLY_SHOWN && isInStrip(element, clippers)) continue;
    const release = forceStyle(element, { transition: "none", animation: "none", ...look });
    if (!isReplaced(element)) continue;
    release();
    tookTurns ||= selfAndAbove(element).some((e) => getComputedStyle(e).position === "sticky");
  }
  return tookTurns;
}
