/** @import { Item } from "../tree/item.js" */
import { attributeOf } from "../dom.js";

export const INTERACTIVE_ROLES = new Set(
  `button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem`.split(/\s+/),
);

const ROLES_OF_TAGS = new Map(
  Object.entries({
    button: "button summary",
    dialog: "dialog",
    form: "form",
    heading: "h1 h2 h3 h4 h5 h6",
    list: "dl menu ol ul",
    navigation: "nav",
    option: "option",
    table: "table",
    textbox: "textarea",
  }).flatMap(([role, tags]) => tags.split(" ").map((tag) => [tag, role])),
);

const ROLES_OF_INPUTS = new Map(
  Object.entries({
    button: "button color file image reset submit",
    checkbox: "checkbox",
    none: "hidden",
    radio: "radio",
    searchbox: "search",
    slider: "range",
    spinbutton: "number",
  }).flatMap(([role, types]) => types.split(" ").map((type) => [type, role])),
);

/**
 * The ARIA role, given or implied, as far as categories and controls need it.
 * @param {Item} item
 */
export function roleOf(item) {
  if (item.pseudo) return null;
  const implied = item.internals?.role ?? (isEditedPage(item) ? "textbox" : impliedRole(item));
  const given = attributeOf(item.element, "role")?.trim().toLowerCase().split(/\s+/)[0];
  // What works as a control is one, whatever else it claims to be.
  if (implied && INTERACTIVE_ROLES.has(implied) && !INTERACTIVE_ROLES.has(given ?? ""))
    return implied;
  return given || implied;
}

/** @param {Item} item */
export function isEditedPage({ element, tag }) {
  return tag === "body" && /** @type {HTMLElement} */ (element).isContentEditable;
}

/** @param {Item} item */
function impliedRole({ element, tag }) {
  if (tag === "a" || tag === "area") {
    return (attributeOf(element, "href") ?? attributeOf(element, "xlink:href")) === null
      ? null
      : "link";
  }
  if (element instanceof HTMLInputElement) {
    return ROLES_OF_INPUTS.get(element.type) ?? (element.list ? "combobox" : "textbox");
  }
  if (element instanceof HTMLSelectElement) {
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  }
  const editable = tag === "html" ? null : attributeOf(element, "contenteditable");
  return editable !== null && editable !== "false" ? "textbox" : (ROLES_OF_TAGS.get(tag) ?? null);
}
