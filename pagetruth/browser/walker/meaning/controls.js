// The elements that a person can operate.

/** @import { Item } from "../tree/item.js" */
import { attributeOf, matchesSelector } from "../dom.js";
import { heightOf, widthOf } from "../geometry/shapes.js";
import { shortened } from "../strings.js";
import { drawsDots, holdsSecret, isField } from "../tree/secrets.js";
import { Names } from "./names.js";
import { INTERACTIVE_ROLES, roleOf } from "./roles.js";

/**
 * @typedef {object} Control
 * @property {string} role
 * @property {string} name
 * @property {Record<string, boolean | string>} state
 * @property {number[] | null} click
 */

const MAX_VALUE_LENGTH = 1000;
/** Anything larger that takes clicks is a card or a whole view. */
const LARGEST_BUTTON = { width: 700, height: 130 };

/** @param {Item[]} items */
export function findControls(items) {
  const itemOf = new Map(items.filter((item) => !item.pseudo).map((item) => [item.element, item]));
  const names = new Names(itemOf);
  /** @type {(item: Item, role: string, source?: Item) => void} */
  const make = (item, role, source = item) => {
    item.control = {
      role,
      name: names.of(source, role),
      state: stateOf(source.element),
      click: null,
    };
  };

  const insideControl = new Set();
  for (const item of items) {
    if (item.parent?.control || insideControl.has(item.parent)) insideControl.add(item);
    const role = roleOf(item);
    const input = item.tag === "label" ? hiddenToggleOf(item, itemOf) : null;
    if (role && INTERACTIVE_ROLES.has(role)) make(item, role);
    else if (input) make(item, roleOf(input) ?? "checkbox", input);
  }
  const aroundControl = new Set();
  for (const item of items.toReversed()) {
    const isFree = !item.control && !insideControl.has(item) && !aroundControl.has(item);
    // To Chromium an anchor that listens for clicks is a link, though it has no address.
    const isLink = item.tag === "a" && item.hasClickListener;
    if (isFree && actsAsButton(item)) make(item, isLink ? "link" : "button");
    if (item.control || aroundControl.has(item)) aroundControl.add(item.parent);
  }
}

/**
 * A styled checkbox is its label, with the real input out of sight.
 * @type {(label: Item, itemOf: Map<Element, Item>) => Item | null}
 */
function hiddenToggleOf({ element }, itemOf) {
  const input = element instanceof HTMLLabelElement ? element.control : null;
  const item =
    input && matchesSelector(input, "[type=checkbox], [type=radio]") && itemOf.get(input);
  if (!item) return null;
  return item.hidden || (item.bounds && widthOf(item.bounds) <= 2) ? item : null;
}

/** @param {Item} item */
function actsAsButton(item) {
  const { bounds, element, parent } = item;
  if (!bounds || !parent?.parent || item.pseudo || item.inSvg || item.hidden) return false;
  if (widthOf(bounds) > LARGEST_BUTTON.width || heightOf(bounds) > LARGEST_BUTTON.height)
    return false;
  // Frameworks listen at the root, so the cursor is often the only sign.
  const points = item.style.cursor === "pointer";
  const hasSign = points
    ? item.hasClickListener || parent.style.cursor !== "pointer"
    : item.hasClickListener && !holdsChart(item);
  if (!hasSign || item.frameId || item.tag === "video" || item.tag === "audio") return false;
  return (
    !item.closest((above) => above.tag === "label") &&
    !(/** @type {HTMLElement} */ (element).isContentEditable)
  );
}

/**
 * Charts and maps listen for clicks too.
 * @type {(item: Item, depth?: number) => boolean}
 */
function holdsChart({ tag, bounds, children }, depth = 3) {
  if (tag === "svg" || tag === "canvas") return bounds !== null && widthOf(bounds) > 64;
  return depth > 0 && children.some((child) => holdsChart(child, depth - 1));
}

/** @param {Element} element */
function stateOf(element) {
  /** @type {Control["state"]} */
  const state = {};
  for (const name of ["checked", "expanded", "pressed", "selected"]) {
    const value = attributeOf(element, `aria-${name}`);
    if (value === "true" || value === "false") state[name] = value === "true";
    else if (value === "mixed" && /checked|pressed/.test(name)) state[name] = value;
  }
  if (matchesSelector(element, ":disabled, [aria-disabled=true]")) state.disabled = true;
  if (matchesSelector(element, ":required, [aria-required=true]")) state.required = true;
  if (matchesSelector(element, "[readonly], [aria-readonly=true]")) state.readonly = true;
  if (matchesSelector(element, "details > summary")) {
    state.expanded = matchesSelector(element, "[open] > *");
  }
  if (element instanceof HTMLOptionElement) state.selected = element.selected;
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    state.checked = element.indeterminate ? "mixed" : element.checked;
  }
  const value = shownValueOf(element);
  if (value) state.value = shortened(value, MAX_VALUE_LENGTH);
  return state;
}

/**
 * The words that a form control draws, and has no lines for.
 * @param {Item} item
 */
export function textInControl(item) {
  const { element } = item;
  if (element instanceof HTMLOptionElement) return element.label;
  if (!isField(element)) return shownValueOf(element);
  if (/^(checkbox|color|file|image|radio|range)$/.test(element.type)) return "";
  if (!element.value) return element.placeholder;
  return drawsDots(item) ? "" : element.value;
}

/** @param {Element} element */
function shownValueOf(element) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  }
  if (!isField(element)) return "";
  const isTyped = !/^(button|checkbox|file|image|radio|reset|submit)$/.test(element.type);
  return isTyped && !holdsSecret(element) ? element.value : "";
}
