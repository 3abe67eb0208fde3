/** @import { Item } from "../tree/item.js" */
import { attributeOf } from "../dom.js";
import { boundsOf, heightOf, widthOf } from "../geometry/shapes.js";
import { roleOf } from "./roles.js";

const CATEGORIES_OF_ROLES = new Map(
  Object.entries({
    button: "button menuitem tab",
    checkbox: "checkbox menuitemcheckbox switch",
    dialog: "alertdialog dialog",
    form: "form search",
    heading: "heading",
    link: "link",
    list: "list",
    navigation: "navigation",
    radio: "menuitemradio radio",
    select: "combobox listbox",
    table: "grid table treegrid",
    text_input: "searchbox spinbutton textbox",
  }).flatMap(([category, roles]) => roles.split(" ").map((role) => [role, category])),
);
const LARGEST_ICON = 48;
const ICON_GLYPHS = /^[\p{Co}\s]+$|^[\p{So}×→←↑↓‹›«»]\uFE0F?$/u;
const LIGATURE_FONT = /^"?(material (icons|symbols)|google symbols)/i;
/** Older icon fonts put their pictures in the place of letters. */
const LETTER_ICON_FONT = /^[^,]*(icon|icomoon|fontello)/i;

/** @param {Item} item */
export function categoryOf(item) {
  const role = item.control?.role ?? roleOf(item) ?? "";
  const category = CATEGORIES_OF_ROLES.get(role);
  // A picture that takes clicks is still a picture to look at.
  const isClickablePicture = item.control && !roleOf(item) && /^(img|canvas)$/.test(item.tag);
  const isTyped = /^(input|textarea)$/.test(item.tag);
  if (role === "combobox" && isTyped && attributeOf(item.element, "readonly") === null)
    return "text_input";
  if (role === "menuitem" && attributeOf(item.element, "href") !== null) return "link";
  if (category && !isClickablePicture && !isLayoutTable(item)) return category;
  if (item.tag === "video") return "video";
  if (/^(img|svg|canvas)$/.test(item.tag) && !item.inSvg) return pictureCategory(item);
  if (item.text && !/^(option|title|desc|style)$/.test(item.tag)) return textCategory(item);
  const isPicture = item.picture && item.picture.kind !== "texture" && item.parent?.parent;
  return isPicture || (item.inSvg && item.tag === "image") ? pictureCategory(item) : null;
}

/** @param {Item} item */
function pictureCategory({ picture, bounds }) {
  const size = picture?.region.length ? boundsOf(picture.region) : bounds;
  return size && Math.max(widthOf(size), heightOf(size)) <= LARGEST_ICON ? "icon" : "image";
}

/** @param {Item} item */
function textCategory({ text, tag, computed, isLigature }) {
  if (tag === "::marker") return /[\p{L}\p{N}]/u.test(text) ? "text" : null;
  const family = computed["font-family"];
  if (isLigature || ICON_GLYPHS.test(text) || LIGATURE_FONT.test(family)) return "icon";
  if (text.length === 1 && LETTER_ICON_FONT.test(family)) return "icon";
  return /[^\s\p{Cf}]/u.test(text) ? "text" : null;
}

/** @param {Item} item */
function isLayoutTable({ element, tag }) {
  if (tag !== "table" || !(element instanceof HTMLTableElement)) return false;
  if (element.querySelector("table")) return true;
  const rows = [...element.rows];
  return !element.querySelector("th") && (rows.length < 2 || rows.every((r) => r.cells.length < 2));
}
