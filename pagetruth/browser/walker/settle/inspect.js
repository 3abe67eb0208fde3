import { allElements, attributeOf, elementAbove } from "../dom.js";

/** @param {Element[]} elements in document order */
function depthOf(elements) {
  /** @type {Map<Element | null, number>} */
  const depths = new Map();
  let depth = 0;
  for (const element of elements) {
    const own = (depths.get(elementAbove(element)) ?? 0) + 1;
    depths.set(element, own);
    depth = Math.max(depth, own);
  }
  return depth;
}

/**
 * What decides whether a page is captured at all: its size, and what it asks of crawlers.
 * @param {number} maxDepth
 */
export function inspect(maxDepth) {
  const elements = allElements();
  /** @param {string} selector */
  const contents = (selector) =>
    [...Document.prototype.querySelectorAll.call(document, selector)].map((meta) =>
      (attributeOf(meta, "content") ?? "").toWellFormed(),
    );
  return {
    elements: elements.length,
    isTooDeep: elements.length > maxDepth && depthOf(elements) > maxDepth,
    robots: contents("meta[name=robots i], meta[name=pagetruth i]"),
    tdm: contents("meta[name=tdm-reservation i]"),
  };
}
