// Quick checks of what is on the screen now.

import { alphaOf } from "../css.js";
import {
  childNodesOf,
  clientRectOf,
  elementAbove,
  elementsBelow,
  isRendered,
  isShowing,
  matchesSelector,
  openShadowRootOf,
} from "../dom.js";

const LARGE_BLOCK_SHARE = 0.4;
const MAX_BLOCKS = 150;

/** @param {Element} element */
export function screenShareOf(element) {
  const { left, top, right, bottom } = clientRectOf(element);
  const width = Math.min(right, innerWidth) - Math.max(left, 0);
  const height = Math.min(bottom, innerHeight) - Math.max(top, 0);
  return (Math.max(width, 0) * Math.max(height, 0)) / (innerWidth * innerHeight);
}

/**
 * The elements that fill much of the screen, outermost first, found without a look at the rest.
 * @param {Element | null} root
 */
export function largeBlocks(root = document.documentElement) {
  const open = root ? [root] : [];
  for (const block of open) {
    if (open.length > MAX_BLOCKS) break;
    for (const child of elementsBelow(block)) {
      if (screenShareOf(child) >= LARGE_BLOCK_SHARE || isBareWrapper(child)) open.push(child);
    }
  }
  return open.filter((block) => screenShareOf(block) >= LARGE_BLOCK_SHARE);
}

/**
 * It has no height of its own, since all that it holds is positioned or floats.
 * @param {Element} element
 */
function isBareWrapper(element) {
  if (clientRectOf(element).height || !elementsBelow(element).length) return false;
  return isRendered(element) || getComputedStyle(element).display === "contents";
}

/**
 * What lies at a point of the screen, topmost first, through open shadow roots.
 * @type {(x: number, y: number, root?: Document | ShadowRoot) => Element[]}
 */
export function elementsAt(x, y, root = document) {
  const hits = root.elementsFromPoint(x, y).filter((hit) => hit.getRootNode() === root);
  const inner = hits.length ? openShadowRootOf(hits[0]) : null;
  return inner ? [...elementsAt(x, y, inner), ...hits] : hits;
}

/** @param {CSSStyleDeclaration} style */
export function hasOpaqueGround(style) {
  return alphaOf(style.backgroundColor) * Number(style.opacity) > 0.9;
}

/** @param {Element} element */
export function holdsWords(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { parentElement, nodeValue } = texts.currentNode;
    const isCode = parentElement && matchesSelector(parentElement, "script, style, noscript");
    if (!isCode && /\p{L}{2}/u.test(nodeValue ?? "")) return true;
  }
  return false;
}

/** @param {Element[]} elements */
export function shownTextOf(elements) {
  const texts = elements.filter(isShowing).flatMap(childNodesOf);
  const data = texts.map((node) => (node instanceof Text ? node.data : ""));
  return data.join(" ").replace(/\s+/g, " ").trim();
}

/**
 * Whether a sibling shows in its place, as in a slide show.
 * @param {Element} element
 */
export function isReplaced(element) {
  const a = clientRectOf(element);
  return elementsBelow(elementAbove(element) ?? element).some((sibling) => {
    if (sibling === element || !isShowing(sibling)) return false;
    const b = clientRectOf(sibling);
    const gaps = [a.left - b.left, a.top - b.top, a.width - b.width];
    return b.height > 0 && gaps.every((gap) => Math.abs(gap) < 8);
  });
}
