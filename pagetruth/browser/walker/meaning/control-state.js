// What a control is set to.

/** @import { Control } from "./controls.js" */
/** @import { Item } from "../tree/item.js" */
import { attributeOf, matchesSelector } from "../dom.js";
import { shortened } from "../strings.js";
import { drawsDots, holdsSecret, isField } from "../tree/secrets.js";

const MAX_VALUE_LENGTH = 1000;

/** @param {Item} item */
export function stateOf(item) {
  const { element } = item;
  /** @type {Control["state"]} */
  const state = { ...item.internals?.state };
  for (const name of ["checked", "expanded", "pressed", "selected"]) {
    const value = attributeOf(element, `aria-${name}`);
    if (value === "true" || value === "false") state[name] = value === "true";
    else if (value === "mixed" && /checked|pressed/.test(name)) state[name] = value;
  }
  if (isDisabled(item)) state.disabled = true;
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

/** @param {Item} item */
function isDisabled(item) {
  if (matchesSelector(item.element, ":disabled")) return true;
  // Bootstrap and its like switch a link or a whole field off with a class.
  const isUntouchable = item.style.pointerEvents === "none";
  if (isUntouchable && matchesSelector(item.element, ".disabled, .disabled *")) return true;
  const nearest = item.closest(({ element }) => attributeOf(element, "aria-disabled"));
  return nearest !== null && matchesSelector(nearest.element, "[aria-disabled=true i]");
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
