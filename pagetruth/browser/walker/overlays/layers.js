// What consent notices and pop-ups have in common: they float, have buttons, and block the page.

import { filterAmount } from "../css.js";
import {
  allElements,
  allWithin,
  attributeOf,
  isShowing,
  matchesSelector,
  selfAndAbove,
} from "../dom.js";
import { forcePseudoStyle, forceStyle } from "../forced.js";
import { largeBlocks, screenShareOf, shownTextOf } from "../settle/screen.js";
import { fillsScreen } from "../settle/veil.js";
import { folded } from "./words.js";

export const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const CONTROLS = "button, a, input[type=button], input[type=submit], [role=button], [onclick]";

/** @param {Element} element */
export function floats(element) {
  return (
    /fixed|sticky/.test(getComputedStyle(element).position) || matchesSelector(element, DIALOGS)
  );
}

/** @param {Element} element */
export function isInOverlay(element) {
  return isShowing(element) && selfAndAbove(element).some(floats);
}

/** @param {Element} element */
export function isPressable(element) {
  if (!isShowing(element)) return false;
  if (matchesSelector(element, CONTROLS)) return true;
  return element.childElementCount === 0 && getComputedStyle(element).cursor === "pointer";
}

/** @param {Element} element */
export function labelOf(element) {
  const written = element instanceof HTMLInputElement ? element.value : element.textContent?.trim();
  return folded(written || (attributeOf(element, "aria-label") ?? ""));
}

/**
 * What its authors call an element.
 * @param {Element} element
 */
export function namesOf(element) {
  const names = ["id", "class", "aria-label", "title"].map((name) => attributeOf(element, name));
  return names.join(" ");
}

/**
 * A press may reload the page, send a form or follow a link. None of that happens.
 * @param {Element} control
 */
export function press(control) {
  /** @type {any} */ (window).navigation?.addEventListener("navigate", stayOnPage);
  const spread = { bubbles: true, cancelable: true, composed: true };
  control.dispatchEvent(new PointerEvent("click", spread));
}

/** @param {Event} event */
export function stayOnPage(event) {
  event.preventDefault();
}

/** @param {Element} layer */
export function hideLayer(layer) {
  for (const above of selfAndAbove(layer)) if (above instanceof HTMLDialogElement) above.close();
  forceStyle(layer, { display: "none" });
}

/** Undo what a layer that has gone did to the page behind it. */
export function liftBlockade() {
  const elements = allElements().filter(isShowing);
  for (const element of elements.filter(isBackdrop)) forceStyle(element, { display: "none" });
  const { body } = document;
  if (getComputedStyle(body).position === "fixed") forceStyle(body, { position: "static" });
  if (getComputedStyle(body).overflowY === "hidden" && body.scrollHeight > body.clientHeight) {
    forceStyle(body, { overflow: "visible" });
  }
  const blocks = new Set([document.documentElement, body, ...body.children, ...largeBlocks()]);
  for (const block of blocks) {
    block.removeAttribute("inert");
    liftPseudoVeils(block);
  }
  sharpen(elements);
}

/** @param {Element} element */
export function isBackdrop(element) {
  const style = getComputedStyle(element);
  if (style.position !== "fixed" || style.backgroundImage !== "none") return false;
  if (!(Number(style.zIndex) > 0 || style.backdropFilter !== "none")) return false;
  if (screenShareOf(element) < 0.8) return false;
  const elements = allWithin(element).filter(isShowing);
  return (
    !shownTextOf(elements) &&
    !elements.some((e) => matchesSelector(e, "img, svg, canvas, video, iframe"))
  );
}

/** @param {Element} block */
function liftPseudoVeils(block) {
  for (const pseudo of ["::before", "::after"]) {
    const style = getComputedStyle(block, pseudo);
    if (fillsScreen(style) && (style.position === "fixed" || block === document.body))
      forcePseudoStyle(block, pseudo, { opacity: 0 });
  }
}

/**
 * Take away a blur or a shade that lies on the words of the first screen, wherever else it lies.
 * @param {Element[]} elements
 */
function sharpen(elements) {
  const filters = new Map(elements.map((element) => [element, getComputedStyle(element).filter]));
  const veils = new Set();
  for (const [element, filter] of filters) {
    const isVeil = filterAmount(filter, "blur") || (filterAmount(filter, "brightness") ?? 1) < 0.9;
    if (isVeil && screenShareOf(element) > 0 && element.textContent?.trim()) veils.add(filter);
  }
  for (const [element, filter] of filters) {
    if (veils.has(filter)) forceStyle(element, { transition: "none", filter: "none" });
  }
  for (const block of largeBlocks(document.body).filter(isShowing)) {
    const { opacity, position } = getComputedStyle(block);
    if (Number(opacity) < 0.8 && !/absolute|fixed/.test(position) && block.textContent?.trim())
      forceStyle(block, { transition: "none", opacity: "1" });
  }
}
