// How much of an element its own style lets a visitor see, from 0 to 1.

import { filterAmount, fourSides, pixelsOf, splitValue } from "../css.js";
import { clientRectOf, elementAbove, selfAndAbove } from "../dom.js";

const BLURRED = 0.3;

/** @param {CSSStyleDeclaration} style */
export function strengthOf(style) {
  if (style.visibility !== "visible") return 0;
  return Number(style.opacity) * ((filterAmount(style.filter, "blur") ?? 0) > 2 ? BLURRED : 1);
}

/**
 * The ancestors that clip an element.
 * @param {Element} element
 */
export function clippersOf(element) {
  const above = selfAndAbove(elementAbove(element) ?? element);
  return above.filter((e) => e !== element && getComputedStyle(e).overflow !== "visible");
}

/**
 * The share of it that is neither shrunk, nor clipped, nor beside the page.
 * @type {(element: Element, style: CSSStyleDeclaration, clippers: Element[]) => number}
 */
export function shareOf(element, style, clippers) {
  const rect = clientRectOf(element);
  let { left, top, right, bottom } = rect;
  [left, right] = [Math.max(left, 0), Math.min(right, innerWidth)];
  for (const clip of clippers.map(clientRectOf)) {
    [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
    if (Math.abs(clip.height - innerHeight) < 2) continue; // it may be what the page glides in
    [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
  }
  const whole =
    element instanceof HTMLElement
      ? element.offsetWidth * element.offsetHeight
      : rect.width * rect.height;
  const seen = Math.max(0, right - left) * Math.max(0, bottom - top);
  return Math.min(1, seen / whole || 0) * unclippedShare(style.clipPath, rect);
}

/** @type {(path: string, rect: DOMRect) => number} */
export function unclippedShare(path, { width, height }) {
  const [, kind, given] = /^(inset|circle|polygon)\((.*)\)/.exec(path) ?? [];
  if (!kind || !width || !height) return 1;
  if (kind === "circle") {
    const radius = pixelsOf(given.split(" at ")[0], Math.hypot(width, height) / Math.SQRT2);
    return /^[\d.]/.test(given) ? Math.min(1, (Math.PI * radius ** 2) / (width * height)) : 1;
  }
  if (kind === "inset") {
    const [top, right, bottom, left] = fourSides(given.split(" round ")[0]).map((inset, side) =>
      side % 2 ? pixelsOf(inset, width) / width : pixelsOf(inset, height) / height,
    );
    return Math.min(1, Math.max(0, 1 - left - right) * Math.max(0, 1 - top - bottom));
  }
  const points = splitValue(given.replace(/^(evenodd|nonzero),/, ""), ",").map((point) => {
    const [x, y = "0"] = splitValue(point, " ");
    return [pixelsOf(x, width) / width, pixelsOf(y, height) / height];
  });
  const twice = points.reduce((sum, [x, y], n) => {
    const [nextX, nextY] = points[(n + 1) % points.length];
    return sum + x * nextY - nextX * y;
  }, 0);
  return Math.min(1, Math.abs(twice) / 2);
}
