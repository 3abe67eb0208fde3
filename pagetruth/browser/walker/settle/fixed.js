// The screenshot reaches below the viewport, and what is fixed to the viewport does not follow.
// Each such thing is put where a visitor sees it.

import { splitValue } from "../css.js";
import { clientRectOf, documentHeight, elementAbove, isRendered, selfAndAbove } from "../dom.js";
import { forcePseudoStyle, forceStyle } from "../forced.js";
import { heightOf, rectangle, widthOf } from "../geometry/shapes.js";
import { fitted, positioned, sizeOfImage, urlOfImage } from "../paint/pictures.js";
import { elementsAt, hasOpaqueGround, screenShareOf } from "./screen.js";

const pageHeight = () => Math.max(documentHeight(), innerHeight);

/** @param {Element[]} elements of a page that is scrolled to its top */
export function placeFixed(elements) {
  /** @type {(() => void)[]} Read all before changing any, or each read would lay the page out. */
  const changes = [];
  /** @type {(element: Element, values: Record<string, string> | null) => void} */
  const plan = (element, values) => {
    if (values) changes.push(() => forceStyle(element, { transition: "none", ...values }));
  };
  const covered = [];
  for (const element of elements) {
    if (!(element instanceof HTMLElement) || !isRendered(element)) continue;
    const style = getComputedStyle(element);
    if (style.backgroundAttachment.includes("fixed")) plan(element, unfixedGround(element, style));
    const { position } = style;
    const isFixed = position === "fixed" && element.offsetParent === null;
    const change = isFixed ? (parked(element) ?? windowed(element) ?? backdrop(element)) : null;
    plan(element, change);
    const sticksToBottom = position === "sticky" && style.bottom !== "auto";
    if (!change && (isFixed || sticksToBottom) && isBehindPage(element)) covered.push(element);
  }
  for (const [element, shift] of shiftsToEnd(covered)) plan(element, { translate: `0 ${shift}px` });
  for (const pseudo of ["::before", "::after"]) extendPseudoBackdrop(pseudo);
  for (const change of changes) change();
}

/**
 * No visitor sees what waits below the viewport.
 * @param {Element} element
 */
function parked(element) {
  return clientRectOf(element).top >= innerHeight - 1 ? { opacity: "0" } : null;
}

/**
 * A section can be a window on a fixed picture. It is shown as from the middle of the screen.
 * @param {Element} element
 * @returns {Record<string, string> | null}
 */
function windowed(element) {
  const window = selfAndAbove(elementAbove(element) ?? element).find((above) => {
    const { clipPath, clip } = getComputedStyle(above);
    return clipPath !== "none" || clip !== "auto";
  });
  const rect = window && clientRectOf(window);
  if (!rect || rect.bottom <= innerHeight || !rect.height) return null;
  if (rect.height > innerHeight && screenShareOf(element) > 0.9) {
    return { translate: `0 ${rect.top}px`, height: `${rect.height}px`, "max-height": "none" };
  }
  const centred = rect.top + (rect.height - innerHeight) / 2;
  return { translate: `0 ${Math.max(0, Math.min(centred, pageHeight() - innerHeight))}px` };
}

/**
 * A fixed layer behind the whole page is the ground that its text is read on.
 * @param {Element} element
 */
function backdrop(element) {
  const style = getComputedStyle(element);
  const isEmpty = !element.childElementCount && !element.textContent?.trim();
  if (!isEmpty || Number(style.zIndex) > 0 || screenShareOf(element) < 0.9) return null;
  return extendedGround(style);
}

/** @param {string} pseudo */
function extendPseudoBackdrop(pseudo) {
  for (const element of document.body ? [document.documentElement, document.body] : []) {
    const style = getComputedStyle(element, pseudo);
    if (style.content === "none" || style.position !== "fixed" || Number(style.zIndex) > 0)
      continue;
    const ground = Number.parseFloat(style.height) >= innerHeight * 0.9 && extendedGround(style);
    const camelCase = Object.entries(ground || {}).map(([name, value]) => [
      name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
      value,
    ]);
    if (ground) forcePseudoStyle(element, pseudo, Object.fromEntries(camelCase));
  }
}

/** @param {CSSStyleDeclaration} style */
function extendedGround(style) {
  const height = pageHeight();
  if (height <= innerHeight || (style.backgroundImage === "none" && !hasOpaqueGround(style)))
    return null;
  return { ...tiledGround(style, 0, 0, height, true), height: `${height}px`, "max-height": "none" };
}

/** @type {(element: Element, style: CSSStyleDeclaration) => Record<string, string> | null} */
function unfixedGround(element, style) {
  const { left, top, bottom, height } = clientRectOf(element);
  const isCanvas = element === document.documentElement || element === document.body;
  if (style.backgroundImage === "none" || (isCanvas ? pageHeight() : bottom) <= innerHeight)
    return null;
  // The body's background is the root's, and placed in the root's box, unless that has its own.
  const root = getComputedStyle(document.documentElement);
  if (isCanvas && (element !== document.body || !paintsGround(root))) {
    const origin = clientRectOf(document.documentElement);
    return tiledGround(style, -origin.left, -origin.top, pageHeight(), false);
  }
  const screenTop = top < innerHeight / 2 ? -top : Math.min(0, (height - innerHeight) / 2);
  return tiledGround(style, -left, screenTop, height, false);
}

/** @param {CSSStyleDeclaration} style */
const paintsGround = (style) =>
  style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";

/**
 * A background at the size that the screen gives it, repeated if it must fill more than a screen.
 * @param {CSSStyleDeclaration} style
 * @param {number} x of the screen, within the element
 * @param {number} y
 * @param {number} height to fill
 * @param {boolean} isAllFixed
 * @returns {Record<string, string>}
 */
function tiledGround(style, x, y, height, isAllFixed) {
  const screen = rectangle(x, y, x + innerWidth, y + innerHeight);
  const names = ["attachment", "origin", "position", "repeat", "size"];
  const layers = splitValue(style.backgroundImage, ",").map((image, n) => {
    const own = names.map((name) => {
      const all = splitValue(style.getPropertyValue(`background-${name}`), ",");
      return all[n % all.length];
    });
    const [attachment, , position, repeat, size] = own;
    if (attachment !== "fixed" && !isAllFixed) return own;
    const natural = image.includes("url(") ? sizeOfImage(urlOfImage(image)) : [0, 0];
    const whole = natural[0] ? natural : [innerWidth, innerHeight];
    const tile = positioned(fitted(size, whole, screen), position, screen);
    const fills = heightOf(tile) >= innerHeight - 1 && tile.bottom < height;
    return [
      "scroll",
      "border-box",
      `${tile.left}px ${tile.top}px`,
      fills && repeat === "no-repeat" ? "repeat-y" : repeat,
      `${widthOf(tile)}px ${heightOf(tile)}px`,
    ];
  });
  return Object.fromEntries(
    names.map((name, n) => [`background-${name}`, layers.map((layer) => layer[n]).join(", ")]),
  );
}

/** @param {Element} element */
function isBehindPage(element) {
  const { left, width, top, height } = clientRectOf(element);
  if (width < innerWidth / 2 || height < 20) return false;
  const hits = elementsAt(
    left + width / 2,
    (Math.max(top, 0) + Math.min(top + height, innerHeight)) / 2,
  );
  const own = hits.findIndex((hit) => element.contains(hit));
  return hits.slice(0, Math.max(own, 0)).some((hit) => {
    const style = getComputedStyle(hit);
    return !hit.contains(element) && paintsGround(style) && style.position !== "fixed";
  });
}

/**
 * How far down the page each of those lies that the page's end uncovers, like a curtain.
 * @param {Element[]} covered
 */
function shiftsToEnd(covered) {
  if (!covered.length) return new Map();
  const tops = covered.map((element) => clientRectOf(element).top);
  scrollTo({ top: pageHeight(), behavior: "instant" });
  const shifts = new Map(covered.map((e, n) => [e, clientRectOf(e).top + scrollY - tops[n]]));
  for (const element of covered) {
    if (isBehindPage(element) || !element.textContent?.trim()) shifts.delete(element);
  }
  scrollTo({ top: 0, behavior: "instant" });
  return shifts;
}
