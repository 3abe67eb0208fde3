// Rows and cards that a script leads on from, with no link to show where.

import { allWithin, isShowing, matchesSelector, selfAndAbove } from "../dom.js";
import { isUnfitToPress, mayHarm } from "./harm.js";

const ROWS_AND_CARDS = "tbody > tr, [role=row], li, [role=listitem], article, [class*=card i]";
const OWN_CONTROLS_OF_ROW = `a[href], button, label, select, summary, th, [role=button], [role=menu], [role=tab],
  [role=columnheader]`;
const MAX_ROW_PARTS = 40;

/** @type {Set<string>} The rows of one list lead to one kind of screen. */
const triedLists = new Set();

/** @param {Element} row */
const listOfRow = (row) =>
  selfAndAbove(row)
    .map((element) => element.localName)
    .join();

/** @param {Element} part */
function isRowText(part) {
  const text = part.textContent?.trim();
  if (!text || part.children.length || !isShowing(part)) return false;
  const above = selfAndAbove(part);
  const hasHandler = (/** @type {Element} */ e) => e.hasAttribute("onclick");
  return (
    (getComputedStyle(part).cursor === "pointer" || above.some(hasHandler)) &&
    !above.some((element) => matchesSelector(element, OWN_CONTROLS_OF_ROW)) &&
    !isUnfitToPress(part)
  );
}

/** Click the text of a row of a list that has not been tried. Returns whether there was one. */
export function pressRow() {
  for (const row of document.querySelectorAll(ROWS_AND_CARDS)) {
    const part = !triedLists.has(listOfRow(row)) && allWithin(row, MAX_ROW_PARTS).find(isRowText);
    if (!(part instanceof HTMLElement) || mayHarm(row, part.textContent ?? "")) continue;
    triedLists.add(listOfRow(row));
    part.click();
    return true;
  }
  return false;
}
