// A document's style rules as one flat list, for this viewport alone.

import { splitValue } from "../css.js";

/**
 * @typedef {object} Rule
 * @property {string} selector
 * @property {CSSStyleDeclaration} style
 * @property {string} base what its URLs are relative to
 * @property {string[]} wrappers the layers, scopes and container queries around it
 *
 * @typedef {{base: string, wrappers: string[], outer: string | null}} Place
 */

const MAX_IMPORT_DEPTH = 8;

export class Rules {
  /** @type {Rule[]} */
  rules = [];
  /** @type {{style: CSSStyleDeclaration, base: string}[]} */
  fonts = [];
  /** @type {(CSSPropertyRule | CSSCounterStyleRule)[]} */
  definitions = [];
  /** @type {Set<string>} in the order that ranks them */
  layers = new Set();

  /** @param {Document | ShadowRoot} root */
  async read(root) {
    const top = { base: document.baseURI, wrappers: [], outer: null };
    for (const sheet of root.styleSheets) {
      if (!sheet.disabled && matchMedia(sheet.media.mediaText).matches)
        await this.#addSheet(sheet, sheet.href, top, 0);
    }
    return this;
  }

  /** @type {(sheet: CSSStyleSheet | null, href: string | null, place: Place, depth: number) => Promise<void>} */
  async #addSheet(sheet, href, place, depth) {
    const own = { ...place, base: href ?? place.base };
    for (const rule of await readableRules(sheet, href)) {
      if (!(rule instanceof CSSImportRule)) this.#add(rule, own);
      else if (depth < MAX_IMPORT_DEPTH && matchMedia(rule.media.mediaText).matches) {
        const inner = rule.layerName === null ? own : this.#inLayer(own, rule.layerName);
        const url = URL.parse(rule.href, own.base)?.href ?? null;
        await this.#addSheet(rule.styleSheet, url, inner, depth + 1);
      }
    }
  }

  /** @type {(rule: CSSRule, place: Place) => void} */
  #add(rule, place) {
    const { base, wrappers, outer } = place;
    /** @type {Place | null} */
    let inner = null;
    if (rule instanceof CSSStyleRule) {
      const selector = outer
        ? rule.selectorText.replaceAll("&", `:is(${outer})`)
        : rule.selectorText;
      for (const part of splitValue(selector, ","))
        this.rules.push({ selector: part, style: rule.style, base, wrappers });
      inner = { ...place, outer: selector };
    } else if (rule instanceof CSSNestedDeclarations) {
      for (const selector of splitValue(outer ?? "", ","))
        this.rules.push({ selector, style: rule.style, base, wrappers });
    } else if (rule instanceof CSSFontFaceRule) this.fonts.push({ style: rule.style, base });
    else if (rule instanceof CSSPropertyRule || rule instanceof CSSCounterStyleRule)
      this.definitions.push(rule);
    else if (rule instanceof CSSLayerStatementRule)
      for (const name of rule.nameList) this.#inLayer(place, name);
    else if (rule instanceof CSSLayerBlockRule) inner = this.#inLayer(place, rule.name);
    else if (rule instanceof CSSMediaRule)
      inner = matchMedia(rule.conditionText).matches ? place : null;
    else if (rule instanceof CSSSupportsRule)
      inner = CSS.supports(rule.conditionText) ? place : null;
    else if (rule instanceof CSSContainerRule || rule instanceof CSSScopeRule)
      inner = { ...place, wrappers: [...wrappers, rule.cssText.split("{")[0].trim()] };
    if (inner)
      for (const own of /** @type {CSSGroupingRule} */ (rule).cssRules) this.#add(own, inner);
  }

  /** @type {(place: Place, name: string) => Place} */
  #inLayer(place, name) {
    const wrappers = [...place.wrappers, `@layer ${name || `unnamed${this.layers.size}`}`];
    this.layers.add(wrappers.flatMap((each) => each.match(/^@layer (.*)/)?.[1] ?? []).join("."));
    return { ...place, wrappers };
  }
}

/**
 * A script may not read a sheet of another origin, but may fetch its text.
 * @type {(sheet: CSSStyleSheet | null, href: string | null) => Promise<CSSRule[]>}
 */
async function readableRules(sheet, href) {
  try {
    if (sheet) return [...sheet.cssRules];
  } catch {}
  const inert = document.implementation.createHTMLDocument();
  const style = inert.head.appendChild(inert.createElement("style"));
  style.textContent = href && (await textAt(href));
  return [...(style.sheet?.cssRules ?? [])];
}

/** @param {string} url */
export async function textAt(url) {
  const response = await fetch(url).catch(() => null);
  return response?.ok ? response.text() : "";
}
