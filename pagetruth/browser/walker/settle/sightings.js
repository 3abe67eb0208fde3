// Samples of what is on the screen on the way down, to tell whether one picture can hold it all.

import { allWithin, childNodesOf, clientRectOf, isRendered, selfAndAbove } from "../dom.js";
import { elementsAt, largeBlocks, shownTextOf } from "./screen.js";

const SAMPLED_HEIGHTS = [0.25, 0.5, 0.75];
const LOST_TEXTS = 3;
const MAX_STAGE_ELEMENTS = 500;

export class ScreenSamples {
  /** @type {Map<string, {node: Text, parent: Element | null, stop: number}>} */
  #texts = new Map();
  /** @type {Map<Element, number>} The large blocks at the last stop, and where they were. */
  #tops = new Map();
  /** @type {Map<Element, Set<string>>} Those that stood still, and what they said meanwhile. */
  #stages = new Map();
  #scrolled = 0;
  /** @type {number[]} How far down the page something stood still. */
  pinnedAt = [];

  /** @type {(scrolled: number, content: Element | undefined) => void} */
  look(scrolled, content) {
    for (const share of SAMPLED_HEIGHTS) {
      const node = document.caretPositionFromPoint(innerWidth / 2, innerHeight * share)?.offsetNode;
      if (node instanceof Text && /\p{L}/u.test(node.data))
        this.#texts.set(node.data, { node, parent: node.parentElement, stop: scrolled });
    }
    const blocks = selfAndAbove(elementsAt(innerWidth / 2, innerHeight / 2)[0]).filter(
      (block) => isStageSized(block) && !(content && block.contains(content)),
    );
    const tops = new Map(blocks.map((block) => [block, clientRectOf(block).top]));
    const stage = blocks.findLast(
      (block) => Math.abs(Number(tops.get(block)) - Number(this.#tops.get(block))) < 2,
    );
    if (stage && scrolled - this.#scrolled > innerHeight / 2) {
      this.pinnedAt.push(scrolled);
      const said = this.#stages.get(stage) ?? new Set();
      this.#stages.set(stage, said.add(shownTextOf(allWithin(stage, MAX_STAGE_ELEMENTS))));
    }
    [this.#tops, this.#scrolled] = [tops, scrolled];
  }

  /** A dialog or a backdrop stands still too, but stays fixed and says one thing. */
  get isPinned() {
    return [...this.#stages].some(([stage, said]) => {
      if (!isRendered(stage)) return false;
      const isFixed = selfAndAbove(stage).some(
        (above) => getComputedStyle(above).position === "fixed",
      );
      return !isFixed || said.size > 1;
    });
  }

  get hasVirtualList() {
    const stages = [...this.#stages.keys()];
    const gone = [...this.#texts].filter(
      ([text, { node, parent }]) =>
        (!node.isConnected || node.data !== text) && !stages.some((s) => s.contains(parent)),
    );
    const page = gone.length >= LOST_TEXTS ? (document.body.textContent ?? "") : null;
    const lost = page === null ? [] : gone.filter(([text]) => !page.includes(text));
    const stops = new Set(lost.map(([, { stop }]) => stop));
    return (lost.length >= LOST_TEXTS && stops.size > 1) || largeBlocks().some(scrollsFewRows);
  }
}

/** @param {Element} block */
function isStageSized(block) {
  const { width, height } = clientRectOf(block);
  return width >= innerWidth * 0.6 && height >= innerHeight / 2;
}

/**
 * An inner scroller that has room for far more rows than it holds.
 * @param {Element} block
 */
function scrollsFewRows(block) {
  const { scrollHeight, clientHeight } = block;
  if (scrollHeight < clientHeight * 4 || block === document.scrollingElement) return false;
  if (!/auto|scroll/.test(getComputedStyle(block).overflowY)) return false;
  const rows = allWithin(block).filter((element) =>
    childNodesOf(element).some((node) => node instanceof Text && node.data.trim()),
  );
  const end = clientRectOf(block).top + scrollHeight / 2;
  return rows.length > LOST_TEXTS && rows.every((row) => clientRectOf(row).bottom < end);
}
