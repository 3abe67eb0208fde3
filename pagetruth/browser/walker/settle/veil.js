// Whether a page keeps its content from view: transparent against flicker, or under a loader.

import { filterAmount } from "../css.js";
import {
  allWithin,
  clientRectOf,
  isRendered,
  isShowing,
  matchesSelector,
  selfAndAbove,
} from "../dom.js";
import {
  elementsAt,
  hasOpaqueGround,
  holdsWords,
  isReplaced,
  largeBlocks,
  screenShareOf,
  shownTextOf,
} from "./screen.js";
import { isMainConcealed } from "./sections.js";

const LITTLE_TEXT = 200;
const LOADER_TEXT = 80;
const LOADER_ELEMENTS = 300;
const VEILING_BLUR = 3;
const NO_TEXT = 40;
const WALL_TEXT = 1500;
const AD_BLOCKER =
  /\bad[ -]?block|werbeblocker|bloqueur de pub|bloqueador de (anuncios|anúncios|publicidad)|広告ブロ|广告拦截|блокировщик/i;

// biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
export const pageTextLength = () => document.body?.innerText.length ?? 0;

export const looksEmpty = () => pageTextLength() < LITTLE_TEXT;

export function isVeiled() {
  const { documentElement: html, body } = document;
  if (!body) return false;
  if (!isRendered(body) && getComputedStyle(body).display !== "contents") return holdsWords(body);
  const blocks = new Set([html, body, ...largeBlocks()]);
  if ([...blocks].some(isConcealedBlock) || isMainConcealed()) return true;
  return [html, body].some(hasPseudoVeil) || isUnderLoader();
}

/** Whether it shows nothing, or asks in the middle of the screen that ads be let through. */
export function isWithheld() {
  if (pageTextLength() < NO_TEXT || isVeiled()) return true;
  const wall = selfAndAbove(elementsAt(innerWidth / 2, innerHeight / 2)[0]).findLast(
    (above) => getComputedStyle(above).position === "fixed",
  );
  const block = wall ?? document.body;
  // biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
  const words = block instanceof HTMLElement ? block.innerText : "";
  return words.length < WALL_TEXT && AD_BLOCKER.test(words);
}

/**
 * Closed menus and dialogs are concealed too, but they are not in the flow.
 * @param {Element} block
 */
function isConcealedBlock(block) {
  const style = getComputedStyle(block);
  const isBlurred = (filterAmount(style.filter, "blur") ?? 0) >= VEILING_BLUR;
  if (!isBlurred && Number(style.opacity) > 0.1 && style.visibility === "visible") return false;
  const floats = selfAndAbove(block).some((above) =>
    /absolute|fixed/.test(getComputedStyle(above).position),
  );
  if (floats || !holdsWords(block) || isReplaced(block)) return false;
  return isBlurred || !largeBlocks(block).some((inner) => inner !== block && isShowing(inner));
}

/** @param {Element} element */
function hasPseudoVeil(element) {
  return ["::before", "::after"].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return fillsScreen(style) && hasOpaqueGround(style);
  });
}

/** @param {CSSStyleDeclaration} style of a pseudo-element */
export function fillsScreen(style) {
  return (
    style.content !== "none" &&
    /absolute|fixed/.test(style.position) &&
    style.visibility === "visible" &&
    Number(style.zIndex) > 0 &&
    Number.parseFloat(style.width) >= innerWidth * 0.9 &&
    Number.parseFloat(style.height) >= innerHeight * 0.9
  );
}

function isUnderLoader() {
  const hits = elementsAt(innerWidth / 2, innerHeight / 2);
  const layer = selfAndAbove(hits[0]).findLast(
    (above) => getComputedStyle(above).position === "fixed" && screenShareOf(above) > 0.9,
  );
  if (!layer) return false;
  const own = allWithin(layer, LOADER_ELEMENTS);
  if (own.length >= LOADER_ELEMENTS || shownTextOf(own).length > LOADER_TEXT) return false;
  const isOpaque = hits.some(
    (hit) => own.includes(hit) && isShowing(hit) && hasOpaqueGround(getComputedStyle(hit)),
  );
  const around = new Set([document.documentElement, document.body, ...selfAndAbove(layer), ...own]);
  const offersChoice = own.some((e) => matchesSelector(e, "a, button, input") && isShowing(e));
  if (!isOpaque || offersChoice) return false;
  return hits.some((hit) => !around.has(hit) && holdsWords(hit)) || coversFirstWords(own);
}

/** @param {Element[]} layer */
function coversFirstWords(layer) {
  const first = allWithin(document.body, LOADER_ELEMENTS * 2).find(
    (e) => !e.childElementCount && !layer.includes(e) && screenShareOf(e) > 0 && holdsWords(e),
  );
  if (!first) return false;
  const { left, top } = clientRectOf(first);
  return layer.includes(elementsAt(Math.max(left, 0) + 1, Math.max(top, 0) + 1)[0]);
}
