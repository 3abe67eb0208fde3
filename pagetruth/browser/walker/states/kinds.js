// Keys that controls of one kind share on all of a site's pages: their make, without their data.

import { allWithin, attributeOf, matchesSelector, selfAndAbove } from "../dom.js";
import { namingWordsOf } from "./harm.js";

/** @import { Item } from "../tree/item.js" */

const QUOTED = /"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|(?<!\p{L})['‘].*['’](?!\p{L})/gu;
const WITH_DIGIT = /[^\s\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]*\d[\w.,:/-]*/gu;
const DATED = "time, [datetime]";
const MENU_ENTRIES = "a[href], button, input, [role^=menuitem], [role=option]";
const MAX_WORDS_LENGTH = 200;

/** @param {string} text */
const withoutData = (text) =>
  text.slice(0, 5000).replace(QUOTED, "").replace(WITH_DIGIT, "").replace(/\s+/g, " ").trim();

/** @type {(element: Element, classes?: number) => string} Later classes tend to tell a state. */
function makeOf(element, classes = 1) {
  const names = (attributeOf(element, "class") ?? "").replace(/\d+/g, "").trim().split(/\s+/);
  return [element.localName, ...names.slice(0, classes)].join(".");
}

/** @param {Element} element */
const positionOf = (element) => [...(element.parentElement?.children ?? [])].indexOf(element);

/** @type {(item: Item) => boolean} */
const showsWords = ({ text, children }) =>
  /[\p{L}\d]/u.test(text) || children.some((child) => child.visibleBounds && showsWords(child));

/**
 * What a tooltip on it would hang on, such as a date, a link with a picture or a button with words.
 * @param {Item} item
 */
function tipHolderOf(item) {
  const parts = allWithin(item.element, 6);
  const dated = parts.find((part) => matchesSelector(part, DATED));
  if (dated && dated.textContent?.trim() === item.element.textContent?.trim()) return "date";
  const picture = parts.some((part) => part.localName === "img") ? "picture" : "icon";
  const role = item.control?.role === "link" ? "link" : "control";
  return `${item.control ? role : "plain"} ${showsWords(item) ? "words" : picture}`;
}

/**
 * @param {Item} item
 * @param {string} name
 * @param {Element | null} panel what it would show, if that is in the document already
 * @param {boolean} isFurniture whether it is in the site's header, footer or bar
 */
export function kindsOf(item, name, panel, isFurniture) {
  const { element } = item;
  const above = selfAndAbove(element).slice(1);
  // In a table the column says what a control does, and its name only says to which record.
  const cell = above.find((e) => matchesSelector(e, "td, [role=cell], [role=gridcell]"));
  const isNamedByRow = cell && !matchesSelector(element, "summary") && !isFurniture;
  const caption = isNamedByRow ? "" : withoutData(name).slice(0, MAX_WORDS_LENGTH);
  const column = cell ? [cell, element].map(positionOf) : "";
  const icons = allWithin(element, 4).filter((part) => matchesSelector(part, "svg, use, i"));
  const make = `${makeOf(element, 2)} ${showsWords(item)} ${column}`;
  const label = `${caption} ${showsWords(item) ? "" : icons.map(namingWordsOf)}`;
  // The same "Actions" button opens another menu on another kind of screen.
  const place = above
    .slice(0, isFurniture ? 3 : undefined)
    .map((e) => makeOf(e))
    .join();
  const words = withoutData(panel?.textContent ?? "").slice(0, MAX_WORDS_LENGTH);
  const press = `${make} ${label} ${words || place}`;
  const mayBeMenu =
    isFurniture ||
    matchesSelector(element, "[aria-haspopup], [aria-expanded]") ||
    (panel !== null &&
      allWithin(panel, 200).filter((e) => matchesSelector(e, MENU_ENTRIES)).length > 1);
  return {
    group: `${above[0] ? makeOf(above[0]) : ""} ${makeOf(element)}`,
    caption,
    face: tipHolderOf(item),
    isFurniture,
    pressKind: `press ${press}`,
    hoverKind: `hover ${mayBeMenu ? press : `${make} ${place}`}`,
  };
}
