// Native inputs that a page keeps out of sight, and what it draws in their place.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
import { attributeOf, matchesSelector } from "../dom.js";
import { areaOf, boundsMeet, boundsOf, heightOf, widthOf, within } from "../geometry/shapes.js";
import { isDecorated } from "../paint/covers.js";

const TOGGLE_INPUT = "input:is([type=checkbox], [type=radio])";
/** How far from an input, in document order, its face is looked for. */
const FACE_REACH = 24;
const LARGEST_MARK = 64;
const NARROWEST_FIELD = 24;
const NARROWEST_LETTER = 6;
const FIELD_FRAME = { levels: 6, narrowest: 40, tallest: 130 };

/**
 * Whether it is hidden or shrunk on purpose, and does not just lie beyond the screenshot.
 * @param {Item} input
 */
export function isPutAway({ hidden, bounds, computed }) {
  if (bounds && Math.min(widthOf(bounds), heightOf(bounds)) <= 2) return true;
  const isInFlow = computed.position === "static" && bounds !== null && bounds.left >= 0;
  return hidden !== null && hidden !== "beyond_cut" && !(hidden === "off_page" && isInFlow);
}

/**
 * Whether it is transparent itself, and not as a part of something that has faded out.
 * @param {Item} input
 */
export function isClear(input) {
  if (input.hidden !== "transparent" || !input.bounds) return false;
  const shown = input.closest((above) => above.hidden !== "transparent");
  const outermost = input.closest((above) => above.parent === shown);
  return outermost?.last === input.last && input.index - outermost.index <= 2;
}

/**
 * What is drawn where a clear input lies.
 * @param {Item} input
 * @param {Item[]} items
 * @returns {{parts: Item[], region: Shape[]} | null}
 */
export function faceOf(input, items) {
  const region = within(input.bounds ? [input.bounds] : [], input.inherited.clip);
  if (!region.length) return null;
  const box = boundsOf(region);
  const near = [
    ...items.slice(Math.max(0, input.index - FACE_REACH), input.index),
    ...items.slice(input.last + 1, input.last + 1 + FACE_REACH),
  ];
  /** @param {Shape} shape */
  const fits = (shape) => {
    const shared = areaOf(within([shape], [box]));
    const isMark = Math.max(widthOf(shape), heightOf(shape)) <= LARGEST_MARK;
    return shared >= areaOf([shape]) / 2 || (isMark && shared >= areaOf([box]) / 2);
  };
  // A narrow column's cell paints the table's rules, and is no part of the mark in it.
  const candidates = near.filter((part) => part.computed.display !== "table-cell");
  const drawn = candidates.flatMap((part) =>
    drawnBoundsOf(part)
      .filter((shape) => boundsMeet(shape, box) && fits(shape))
      .map((shape) => ({ part, shape })),
  );
  if (!drawn.length) return null;
  const face = boundsOf(drawn.map(({ shape }) => shape));
  // An icon button's box has padding too, but a box that is mostly empty would mislead.
  const isSnug = areaOf([box]) <= 4 * areaOf([face]);
  return {
    parts: drawn.map(({ part }) => part),
    region: [isSnug ? boundsOf([box, face]) : face],
  };
}

/** @param {Item} item */
function drawnBoundsOf({ hidden, paints, picture, seen, lines, inSvg }) {
  if (hidden || inSvg) return [];
  const words = lines.flatMap((line) => line.seen ?? []);
  if (!paints || !seen.length) return words;
  const pictured = picture?.kind === "background" ? within(seen, picture.region) : [];
  return [boundsOf(seen), ...(pictured.length ? [boundsOf(pictured)] : []), ...words];
}

/** @param {Item} input */
function isBlank({ element, hidden, computed }) {
  const { value, placeholder } = /** @type {HTMLInputElement} */ (element);
  return !hidden && !value && !placeholder && computed["border-width"] === "0px";
}

/** @param {Item} input */
export function isOnlyCaret(input) {
  if (!input.bounds || input.hidden) return false;
  return widthOf(input.bounds) < (isBlank(input) ? NARROWEST_FIELD : NARROWEST_LETTER);
}

/**
 * The box that a visitor takes for the field, if the input in it is only a place for the caret.
 * @param {Item} input a combobox or a textbox
 * @param {Item[]} items
 * @param {boolean} isCombobox
 */
export function frameOf(input, items, isCombobox) {
  const { element, bounds, hidden } = input;
  if (!bounds || hidden === "invisible" || attributeOf(element, "aria-hidden") === "true")
    return null;
  const isUnseen = hidden !== null && isPutAway(input) && hidden !== "covered";
  const isNarrow = isOnlyCaret(input);
  if (!isUnseen && !isNarrow && !(isCombobox && isBlank(input))) return null;

  let worded = null;
  let frame = input.parent;
  for (let level = 0; frame?.parent?.parent && level < FIELD_FRAME.levels; level++) {
    const [box, parts] = [frame.bounds, items.slice(frame.index, frame.last + 1)];
    const shown = parts.filter((part) => !part.hidden && part !== input);
    if (shown.some((part) => part.control && /box$/.test(part.control.role))) break;
    const isWide = box && !frame.hidden && widthOf(box) >= FIELD_FRAME.narrowest;
    // A code editor draws its own text and caret, and types into a tiny textarea.
    if (isWide && !isCombobox && isUnseen) {
      const isTypedIn = shown.some((part) => part.style.cursor === "text");
      if (isTypedIn && input.tag === "textarea" && level < 3) return frame;
    } else if (isWide) {
      if (heightOf(box) > FIELD_FRAME.tallest || frame.control) break;
      if (!isUnseen && !isNarrow && !shown.some((part) => liesOver(part, bounds))) {
        if (isDecorated(frame)) break;
      } else if (isDecorated(frame)) return frame;
      else if (isCombobox && shown.some((part) => part.lines.length)) worded ??= frame;
    }
    frame = frame.parent;
  }
  return worded;
}

/**
 * Whether its words are what a click on the input meets, as those of a chosen option are.
 * @type {(item: Item, input: Shape) => boolean}
 */
function liesOver(item, input) {
  return (
    item.lines.some((line) => boundsMeet(line.bounds, input)) &&
    item.style.pointerEvents !== "none" &&
    !item.closest((above) => above.tag === "label")
  );
}

/**
 * Of the labels of a hidden picker, those that are its button and not its caption.
 * @type {(labels: Item[], items: Item[], points: (item: Item) => boolean) => Item[]}
 */
export function buttonsAmong(labels, items, points) {
  /** @param {Item} item */
  const partsOf = (item) => items.slice(item.index, item.last + 1).filter((part) => !part.hidden);
  const free = labels.filter((label) => !partsOf(label).some((part) => part.control));
  const drawn = free.filter((label) => partsOf(label).some((part) => part.paints || points(part)));
  if (drawn.length || free.length < labels.length) return drawn;
  /** @param {Item} label */
  const isBesideButton = ({ last }) =>
    items.slice(last + 1, last + 5).some((next) => !next.hidden && next.control?.role === "button");
  return free.filter((label) => !isBesideButton(label));
}

/** @param {Item} item */
export const isToggleInput = ({ element, pseudo }) =>
  !pseudo && matchesSelector(element, TOGGLE_INPUT);
