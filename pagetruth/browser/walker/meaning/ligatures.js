// Icon fonts that draw a word, such as "home", as one picture.

/** @import { Item } from "../tree/item.js" */
import { splitValue } from "../css.js";
import { zoomOf } from "../dom.js";
import { widthOf } from "../geometry/shapes.js";
import { familyKey } from "../paint/fonts.js";

const ICON_WORDS = /^[\w-]{2,}( [\w-]{2,})*$/;
/** In ems. */
const ICON_WIDTH = { least: 0.4, most: 1.7 };
/** Kerning and the ligatures of text change a word's width by less than this share. */
const LEAST_CHANGE = 0.25;
const MEASURED_SIZE = 100;

/**
 * Such a word is about one em wide, whatever its letters would add up to.
 * @param {Item[]} items
 */
export function findLigatures(items) {
  const loaded = [...document.fonts].filter((face) => face.status === "loaded");
  const families = new Set(loaded.map((face) => familyKey(face.family)));
  const pen = families.size ? new OffscreenCanvas(1, 1).getContext("2d") : null;
  if (!pen) return;
  /** @type {Map<string, number>} */
  const widths = new Map();
  /** @type {(text: string, font: string) => number} */
  const emsOf = (text, font) => {
    if (!widths.has(font + text)) {
      pen.font = font;
      widths.set(font + text, pen.measureText(text).width / MEASURED_SIZE);
    }
    return widths.get(font + text) ?? 0;
  };

  for (const item of items) {
    if (item.lines.length !== 1 || item.inSvg || !isAsWideAsIcons(item)) continue;
    const { "font-style": style, "font-weight": weight, "font-family": family } = item.computed;
    if (!splitValue(family, ",").some((name) => families.has(familyKey(name)))) continue;
    const font = `${style} ${weight} ${MEASURED_SIZE}px ${family}`;
    const painted = item.lines[0].pieces.map((piece) => piece.text).join("");
    const words = painted.trim().split(/\s+/);
    // A canvas knows nothing of the features that a page turns on.
    const isOptional = /dlig|"ss\d|discretionary/.test(
      item.style.fontFeatureSettings + item.style.fontVariantLigatures,
    );
    item.isLigature = words.every((word) => {
      const letters = [...word].reduce((sum, letter) => sum + emsOf(letter, font), 0);
      const whole = isOptional ? drawnEms(item) / words.length : emsOf(word, font);
      return Math.abs(whole - letters) > LEAST_CHANGE * Math.max(whole, letters);
    });
  }
}

/** @param {Item} item */
function isAsWideAsIcons(item) {
  if (!ICON_WORDS.test(item.text)) return false;
  const each = drawnEms(item) / item.text.split(" ").length;
  return ICON_WIDTH.least <= each && each <= ICON_WIDTH.most;
}

/** @param {Item} item */
function drawnEms({ lines, computed, inherited, element }) {
  const scale = Math.hypot(inherited.transform.a, inherited.transform.b) * zoomOf(element);
  return widthOf(lines[0].bounds) / scale / Number.parseFloat(computed["font-size"]);
}
