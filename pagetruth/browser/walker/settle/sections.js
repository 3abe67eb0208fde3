// Sections that a page keeps transparent against flicker, while the rest of it shows.

import { clientRectOf, elementsBelow, isRendered, matchesSelector, selfAndAbove } from "../dom.js";
import { clippersOf, shareOf } from "./exposure.js";
import { wasRevealed } from "./revealed.js";
import { holdsWords, isReplaced, screenShareOf } from "./screen.js";

const MAIN_SECTION = "main, [role=main]";
const NARROWEST_SECTION = 0.3;
const MAX_SECTIONS = 2000;
/** Together, as a share of the screen or in characters. Less is a caption or an error message. */
const [SMALLEST_HELD_AREA, SHORTEST_HELD_TEXT] = [0.15, 200];

/** Whether the page's own `main` element has words and shows none. */
export const isMainConcealed = () =>
  [...Document.prototype.querySelectorAll.call(document, MAIN_SECTION)].some(
    (main) => isRendered(main) && isUnseen(main) && leavesGap(main),
  );

/** The unseen sections that scrolling has not revealed, if they are enough to wait for. */
export function heldSections() {
  /** @type {Element[][]} */
  const [open, held] = [[document.body ?? document.documentElement], []];
  for (const block of open) {
    if (open.length > MAX_SECTIONS) break;
    if (!isUnseen(block)) open.push(...elementsBelow(block).filter(isWide).slice(0, MAX_SECTIONS));
    else if (!wasRevealed(block) && leavesGap(block)) held.push(block);
  }
  const area = held.map(clientRectOf).reduce((sum, { width, height }) => sum + width * height, 0);
  const text = held.map((block) => block.textContent).join(" ");
  const matter =
    area >= innerWidth * innerHeight * SMALLEST_HELD_AREA ||
    text.replace(/\s+/g, " ").length >= SHORTEST_HELD_TEXT ||
    held.some((e) => matchesSelector(e, `${MAIN_SECTION}, h1, :has(${MAIN_SECTION}, h1)`));
  return matter ? held : [];
}

/** @param {Element} block */
export function isUnseen(block) {
  const { opacity, visibility } = getComputedStyle(block);
  if (!(block instanceof HTMLElement) || !opacity) return false;
  // biome-ignore lint/performance/useDomNodeTextContent: a descendant may be visible
  return Number(opacity) <= 0.1 || (visibility !== "visible" && !block.innerText?.trim?.());
}

/** @param {Element} element */
function isWide(element) {
  const { width } = clientRectOf(element);
  if (width) return width >= innerWidth * NARROWEST_SECTION;
  return getComputedStyle(element).display === "contents";
}

/**
 * Closed menus float, closed panels are clipped, and other slides lie behind the one that shows.
 * @param {Element} block
 */
function leavesGap(block) {
  /** @param {Element} above */
  const floats = (above) =>
    /absolute|fixed/.test(getComputedStyle(above).position) &&
    !matchesSelector(above, MAIN_SECTION) &&
    (above === block || screenShareOf(above) < 0.9); // a whole application may be positioned
  return (
    !selfAndAbove(block).some(floats) &&
    shareOf(block, getComputedStyle(block), clippersOf(block)) > 0.1 &&
    holdsWords(block) &&
    !isReplaced(block)
  );
}
