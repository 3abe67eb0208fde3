// Text whose web font did not arrive is drawn in another, and an icon as a box or as its name.

/** @import { Item } from "../tree/item.js" */
import { splitValue } from "../css.js";

const PRIVATE_GLYPH = /\p{Co}/u;
const ICON_FAMILY = /icon|awesome|symbols|glyph/;

/** @param {string} family */
export const familyKey = (family) => family.replace(/^["']|["']$/g, "").toLowerCase();

/** @param {Item[]} items that have their categories */
export function doubtFailedFonts(items) {
  /** @type {Record<string, Set<string>>} */
  const families = { loaded: new Set(), unloaded: new Set() };
  const failed = new Set();
  for (const face of document.fonts) (families[face.status] ?? failed).add(familyKey(face.family));
  for (const item of items) {
    if (item.hidden || !item.lines.length) continue;
    const hasGlyph = PRIVATE_GLYPH.test(item.text);
    if (!hasGlyph && !failed.size && item.category !== "icon") continue;
    const wanted = splitValue(item.computed["font-family"], ",").map(familyKey);
    const hasFirst = families.loaded.has(wanted[0]);
    const lacksIcon = hasGlyph
      ? item.category === "icon" && !wanted.some((family) => families.loaded.has(family))
      : !hasFirst && ICON_FAMILY.test(wanted[0]) && /^\w+$/.test(item.text);
    if (lacksIcon) item.uncertain = "not_loaded";
    else if (!hasFirst && failed.has(wanted[0])) item.uncertain ??= "fallback_font";
  }
}
