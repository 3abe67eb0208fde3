// Which declarations have an effect on the elements that are kept.

/** @import { Rule } from "./rules.js" */
import { splitValue } from "../css.js";
import { selected } from "../dom.js";
import { specificityOf, withoutPseudoElement } from "./selectors.js";

/**
 * @typedef {{name: string, value: string, longhands: string[], isImportant: boolean}} Declaration
 *
 * @typedef {object} Match
 * @property {Rule} rule
 * @property {string} subject the selector without its pseudo-element
 * @property {string} pseudo
 * @property {number} specificity
 * @property {Element[] | null} elements null if only the browser can tell
 * @property {Declaration[]} declarations
 * @property {Set<Declaration>} won
 */

/** These change nothing in a still picture. */
const UNSEEN = new RegExp(
  `^(-webkit-)?(animation|transition|cursor|pointer-events|user-|touch-action|tap-highlight|
  scroll-|overscroll|will-change|speak|caret|font-smoothing|text-size-adjust|text-rendering|
  print-color|break-(before|after)|page|orphans|widows|outline-offset|view-transition|font-display|
  content-visibility|contain-intrinsic|app-region|overflow-anchor)`.replace(/\s/g, ""),
);
const UNSHOWN_PSEUDO = /selection|scrollbar|backdrop|spin-button|search-|highlight|:(hover|focus)/;
const UNMATCHABLE = /:host|::slotted|::part|:scope/;
const scratch = document.createElement("div").style;

/**
 * @param {CSSStyleDeclaration} style
 * @param {() => CSSStyleDeclaration} computed of an element that it applies to
 * @returns {Declaration[]}
 */
export function declarationsIn(style, computed) {
  return splitValue(style.cssText, ";").flatMap((text) => {
    const [, name, given, mark] = text.match(/^([^:]+):\s*(.*?)\s*(!important)?$/s) ?? [];
    if (!name || UNSEEN.test(name)) return [];
    // What is left of a shorthand with a variable in it, once overridden in part, has no text.
    const value = given || (name.startsWith("--") ? " " : computed().getPropertyValue(name));
    scratch.cssText = `${name}:initial`;
    return { name, value, longhands: scratch.length ? [...scratch] : [name], isImportant: !!mark };
  });
}

/**
 * The rules that win somewhere, in their order.
 * @type {(root: Document | ShadowRoot, rules: Rule[], kept: Set<Element>) => Match[]}
 */
export function winningRules(root, rules, kept) {
  /** @type {Map<CSSStyleDeclaration, Declaration[]>} */
  const parsed = new Map();
  /** @type {Match[]} */
  const matches = [];
  for (const rule of rules) {
    const [subject, pseudo] = withoutPseudoElement(rule.selector);
    const isOpaque =
      UNMATCHABLE.test(rule.selector) || rule.wrappers.some((w) => /^@scope/.test(w));
    const elements = isOpaque
      ? null
      : selected(root, subject).filter((element) => kept.has(element) && shows(element, pseudo));
    if (elements?.length === 0) continue;
    const example = () => getComputedStyle(elements?.[0] ?? document.documentElement, pseudo);
    const declarations = parsed.get(rule.style) ?? declarationsIn(rule.style, example);
    parsed.set(rule.style, declarations);
    const [specificity, won] = [specificityOf(subject), new Set(elements ? [] : declarations)];
    matches.push({ rule, subject, pseudo, specificity, elements, declarations, won });
  }
  markWinners(matches);
  return matches.filter((match) => match.won.size);
}

/** @param {Match[]} matches */
function markWinners(matches) {
  /** @type {Map<Element, Match[]>} */
  const byElement = new Map();
  for (const match of matches.toSorted((a, b) => a.specificity - b.specificity)) {
    for (const element of match.elements ?? []) {
      if (!byElement.has(element)) byElement.set(element, []);
      byElement.get(element)?.push(match);
    }
  }
  for (const [element, own] of byElement) {
    /** @type {Map<string, [Match, Declaration]>} Only rules under the same wrappers compete. */
    const winners = new Map();
    for (const match of own) {
      for (const declaration of match.declarations) {
        for (const longhand of declaration.longhands) {
          const key = `${match.rule.wrappers}${match.pseudo} ${longhand}`;
          if (declaration.isImportant || !winners.get(key)?.[1].isImportant)
            winners.set(key, [match, declaration]);
        }
      }
    }
    for (const [match, declaration] of winners.values()) {
      if (!match.won.has(declaration) && matters(element, match.pseudo, declaration.name))
        match.won.add(declaration);
    }
  }
}

/** @type {(element: Element, pseudo: string) => boolean} */
function shows(element, pseudo) {
  if (!pseudo) return true;
  if (UNSHOWN_PSEUDO.test(pseudo)) return false;
  if (/placeholder/.test(pseudo)) return element.hasAttribute("placeholder");
  if (/file-/.test(pseudo)) return element.matches("[type=file]");
  if (/^::-webkit-/.test(pseudo)) return element.matches("input, progress, meter, summary");
  if (pseudo === "::marker") return getComputedStyle(element).display.includes("list-item");
  return (
    !/^::?(before|after)$/.test(pseudo) || getComputedStyle(element, pseudo).content !== "none"
  );
}

/**
 * Some properties act only on some kinds of box.
 * @type {(element: Element, pseudo: string, name: string) => boolean}
 */
function matters(element, pseudo, name) {
  if (/^(top|left|right|bottom|inset)$/.test(name))
    return getComputedStyle(element, pseudo).position !== "static";
  if (/^(flex-(direction|wrap|flow)|-webkit-box-(pack|align|orient|direction))$/.test(name))
    return (name.startsWith("flex") ? /flex/ : /box|root/).test(
      getComputedStyle(element, pseudo).display,
    );
  return (
    !/^-webkit-box-(flex|ordinal)/.test(name) &&
    !(
      name === "outline" &&
      !element.matches("[style*=outline]") &&
      getComputedStyle(element, pseudo).outlineStyle === "none"
    )
  );
}
