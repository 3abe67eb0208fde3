import { allElements, attributeOf, elementAbove } from "../dom.js";

/** What decides whether a page is captured at all: its size, and what it asks of crawlers. */
export function inspect() {
  /** @type {Map<Element | null, number>} */
  const depths = new Map();
  let depth = 0;
  for (const element of allElements()) {
    const own = (depths.get(elementAbove(element)) ?? 0) + 1;
    depths.set(element, own);
    depth = Math.max(depth, own);
  }
  /** @param {string} selector */
  const contents = (selector) =>
    [...Document.prototype.querySelectorAll.call(document, selector)].map((meta) =>
      (attributeOf(meta, "content") ?? "").toWellFormed(),
    );
  return {
    elements: depths.size,
    depth,
    robots: contents("meta[name=robots i], meta[name=pagetruth i]"),
    tdm: contents("meta[name=tdm-reservation i]"),
  };
}
