// Where the cursor is a hand, at rest or only once the mouse is there.

/** @import { Item } from "../tree/item.js" */
import { splitValue } from "../css.js";
import { selected } from "../dom.js";

/** @typedef {{selector: string, cursor: string, media: string[]}} HoverCursor */

const HOVER_CLASS = /(?<!\\):hover(?![\w-])/g;
const NOT_HOVERED = /:not\(\s*:hover/;
/** As true as `:hover` will be, and as valid in any place. */
const ANY_ELEMENT = ":is(*,:host)";
/** A control is one on a touch screen too. */
const ABOUT_THE_MOUSE = /hover|pointer/;
/** Looking into each rule for nested ones is slow, and sheets this long are compiled flat. */
const MANY_RULES = 1000;
const SET_BY_HANDLER = "[onmouseover*=cursor][onmouseover*=pointer]";

/** @type {WeakMap<CSSStyleSheet, {length: number, found: HoverCursor[]}>} */
const cursorsOfSheets = new WeakMap();

export class Pointers {
  /** @type {Set<Element>} */
  #onHover = new Set(selected(document, SET_BY_HANDLER));

  /** @param {Iterable<Document | ShadowRoot>} roots */
  constructor(roots) {
    for (const root of roots) {
      const sheets = [...root.styleSheets, ...root.adoptedStyleSheets];
      for (const { selector, cursor, media } of sheets.flatMap(hoverCursorsOf)) {
        if (!media.every((query) => ABOUT_THE_MOUSE.test(query) || matchMedia(query).matches))
          continue;
        const isHost = root instanceof ShadowRoot && /^:host(\S*)$/.test(selector);
        for (const element of isHost ? [root.host] : selected(root, selector)) {
          if (resolved(cursor, element) === "pointer") this.#onHover.add(element);
          else this.#onHover.delete(element);
        }
      }
    }
  }

  /** @param {Item} item */
  points({ element, style }) {
    const { cursor } = style;
    if (cursor === "pointer" || !this.#onHover.has(element)) return cursor === "pointer";
    const isOverruled = /** @type {HTMLElement} */ (element).style?.cursor;
    return !isOverruled && cursor !== "not-allowed";
  }

  /**
   * Whether it points, and does not merely inherit that.
   * @param {Item} item
   */
  startsAt(item) {
    return this.points(item) && !(item.parent && this.points(item.parent));
  }
}

/** @type {(value: string, element: Element) => string} Design systems keep cursors in variables. */
function resolved(value, element) {
  const [, name, fallback = ""] = /^var\(\s*(--[^\s,)]+)\s*(?:,(.*))?\)$/s.exec(value) ?? [];
  if (!name) return value;
  return getComputedStyle(element).getPropertyValue(name) || resolved(fallback.trim(), element);
}

/** @type {(sheet: CSSStyleSheet | null) => HoverCursor[]} */
function hoverCursorsOf(sheet) {
  if (!sheet || sheet.disabled) return [];
  const rules = rulesOfSheet(sheet);
  const known = cursorsOfSheets.get(sheet);
  if (known?.length === rules.length) return known.found;
  /** @type {HoverCursor[]} */
  const found = [];
  addHoverCursors(rules, "", sheet.media.length ? [sheet.media.mediaText] : [], found);
  cursorsOfSheets.set(sheet, { length: rules.length, found });
  return found;
}

/** @type {(rules: ArrayLike<CSSRule>, outer: string, media: string[], found: HoverCursor[]) => void} */
function addHoverCursors(rules, outer, media, found) {
  for (let n = 0, { length } = rules; n < length; n++) {
    const rule = rules[n];
    if (rule instanceof CSSStyleRule) {
      const own = rule.selectorText;
      const selector = outer ? own.replaceAll("&", () => `:is(${outer})`) : own;
      addHoverCursor(rule, selector, media, found);
      if (length <= MANY_RULES || own.includes("hover"))
        addHoverCursors(rule.cssRules, selector, media, found);
    } else if (rule instanceof CSSGroupingRule) {
      const inner = rule instanceof CSSMediaRule ? [...media, rule.conditionText] : media;
      addHoverCursors(rule.cssRules, outer, inner, found);
    } else if (rule instanceof CSSImportRule) found.push(...hoverCursorsOf(rule.styleSheet));
    else if (outer && "style" in rule)
      addHoverCursor(/** @type {CSSStyleRule} */ (rule), outer, media, found);
  }
}

/** @type {(rule: CSSStyleRule, selectors: string, media: string[], found: HoverCursor[]) => void} */
function addHoverCursor(rule, selectors, media, found) {
  const cursor = selectors.includes(":hover") && rule.style.cursor;
  for (const one of cursor ? splitValue(selectors, ",") : []) {
    const selector = one.replace(HOVER_CLASS, ANY_ELEMENT);
    if (cursor && selector !== one && !NOT_HOVERED.test(one))
      found.push({ selector, cursor, media });
  }
}

/** @param {CSSStyleSheet} sheet */
function rulesOfSheet(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return []; // of another origin
  }
}
