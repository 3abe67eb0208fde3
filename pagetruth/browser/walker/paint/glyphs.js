// Characters that no font has, and that are drawn as empty boxes or not at all.

/** @import { Item } from "../tree/item.js" */
import { textInControl } from "../meaning/control-state.js";
import { visibleTextOf } from "./lines.js";

/** Any machine has Latin and its signs. Spaces, joiners and controls need no glyph, nor do boxes. */
const MAY_LACK_GLYPH =
  /[^\0-\u017f‘’‚“”„–—…•‹›€™\p{Z}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\ufffc□▯]/gu;
/** Finding a character's font is slow. A machine with a large script's rare ones has them all. */
const LARGE_SCRIPTS = [
  { first: "\u4e00", last: "\u9fa5", rare: [..."丂这龥"] },
  { first: "\uac00", last: "\ud7a3", rare: [..."똠힣"] },
];
const FOR_ICONS = /\p{Co}/u;
const FONT_SIZE = 64;
const NO_CHARACTER = "\uffff";
/** Chromium draws these markers as shapes. */
const SHAPED_MARKER = /^(disc|circle|square|disclosure-)/;

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let glyphPen;
let glyphFont = "";
/** @type {Map<string, string | number>} By font and character. */
const glyphFacts = new Map();

/** @param {Item[]} items */
export function doubtMissingGlyphs(items) {
  glyphFacts.clear(); // a font may have arrived since the last walk
  for (const item of items) {
    if (item.hidden) continue;
    const unusual = drawnCharacters(item, false).filter(machineLacks);
    if (!unusual.length) continue;
    // The page has loaded its fonts for these characters only, so it is asked about no other.
    const { "font-style": style, "font-weight": weight, "font-family": family } = item.computed;
    const plain = `${style} ${weight} ${FONT_SIZE}px sans-serif`;
    const missing = drawnCharacters(item, true).filter(
      (one) => unusual.includes(one) && lacksGlyph(one, plain, `${plain}, ${family}`),
    );
    if (missing.some((one) => !FOR_ICONS.test(one))) item.uncertain = "missing_glyphs";
    else if (missing.length) item.uncertain = "not_loaded";
  }
}

/** @type {(item: Item, withoutClipped: boolean) => string[]} */
function drawnCharacters(item, withoutClipped) {
  if (item.tag === "::marker" && SHAPED_MARKER.test(item.style.listStyleType)) return [];
  let text = item.pseudo ? "" : textInControl(item);
  for (const line of item.lines) {
    if (!line.seen) continue;
    if (withoutClipped) text += visibleTextOf(line, line.seen, item);
    else for (const piece of line.pieces) text += piece.text;
  }
  return [...new Set(text.normalize().match(MAY_LACK_GLYPH))];
}

/** @param {string} character */
function machineLacks(character) {
  /** @param {string} one */
  const lacks = (one) => hasSizeOfBox(one, `${FONT_SIZE}px sans-serif`);
  const script = LARGE_SCRIPTS.find(({ first, last }) => first <= character && character <= last);
  return (!script || script.rare.some(lacks)) && lacks(character);
}

/**
 * The box for a missing glyph comes from the first font of a list.
 * @type {(character: string, first: string, all: string) => boolean}
 */
function lacksGlyph(character, first, all) {
  return (
    hasSizeOfBox(character, first, all) &&
    glyphFact(inkOfGlyph, character, all) === glyphFact(inkOfGlyph, NO_CHARACTER, first)
  );
}

/** @type {(character: string, first: string, all?: string) => boolean} */
function hasSizeOfBox(character, first, all = first) {
  return glyphFact(sizeOfGlyph, character, all) === glyphFact(sizeOfGlyph, NO_CHARACTER, first);
}

/** @typedef {(pen: OffscreenCanvasRenderingContext2D, character: string) => string | number} Fact */

/** @type {(fact: Fact, character: string, font: string) => unknown} */
function glyphFact(fact, character, font) {
  const key = fact.name + font + character;
  if (!glyphFacts.has(key)) {
    glyphPen ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(FONT_SIZE, FONT_SIZE).getContext("2d", { willReadFrequently: true })
    );
    if (glyphFont !== font) glyphPen.font = font;
    glyphFont = font;
    glyphFacts.set(key, fact(glyphPen, character));
  }
  return glyphFacts.get(key);
}

/** @type {Fact} */
function sizeOfGlyph(pen, character) {
  const { width, actualBoundingBoxAscent, actualBoundingBoxDescent } = pen.measureText(character);
  return `${width} ${actualBoundingBoxAscent} ${actualBoundingBoxDescent}`;
}

/** @type {Fact} */
function inkOfGlyph(pen, character) {
  pen.clearRect(0, 0, FONT_SIZE, FONT_SIZE);
  pen.fillText(character, 0, FONT_SIZE * 0.8);
  const pixels = new Uint32Array(pen.getImageData(0, 0, FONT_SIZE, FONT_SIZE).data.buffer);
  return pixels.reduce((sum, pixel) => sum + pixel, 0);
}
