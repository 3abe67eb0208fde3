// Signs that an element opens something, for pages that do not say so with ARIA.

import {
  attributeNamesOf,
  attributeOf,
  clientRectOf,
  elementAbove,
  elementsBelow,
  isShowing,
  matchesSelector,
  selected,
} from "../dom.js";

const NO_PANELS = "br, input, link, noscript, path, script, source, style, svg, template, title";
const FOR_SCREEN_READERS = /sr-only|visually-?hidden|screen-?reader|assistive/i;
const REVEALING = ["display", "visibility", "opacity", "content", "max-height", "height"];
const REVEALS_ON_HOVER = /^(.*[^\s>+~(]):hover(?:\s*[\s>+~]\s*\S|::?(?:after|before))/;
const TIP_NAME = /tool-?tip|tippy|balloon|\bhint\b|data-tip\b/i;

/** @param {Element} element */
export function isFolded(element) {
  if (matchesSelector(element, NO_PANELS)) return false;
  if (FOR_SCREEN_READERS.test(attributeOf(element, "class") ?? "")) return false;
  if (!element.childElementCount && !/\p{L}{2}/u.test(element.textContent ?? "")) return false;
  if (getComputedStyle(element).display === "contents") return false;
  const { left, right, height } = clientRectOf(element);
  return !isShowing(element) || height < 3 || right <= 0 || left >= innerWidth;
}

/**
 * Content out of sight that belongs to an element: what it names, holds or is followed by.
 * @param {Element} element
 */
export function panelOf(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const names = ["aria-controls", "popovertarget", "commandfor", "data-target", "data-bs-target"];
  for (const name of [...names, "href"]) {
    const id = attributeOf(element, name)?.match(name === "href" ? /^#(.+)/ : /^#?(\S+)/)?.[1];
    const named = id && root.getElementById?.(id);
    if (named && isFolded(named)) return named;
  }
  const parent = elementAbove(element);
  const wrapper = parent?.childElementCount === 1 ? parent : null;
  const after = [element, wrapper].map((e) => e?.nextElementSibling);
  const further = after[0]?.matches("button, span, i, svg") ? after[0].nextElementSibling : null;
  const near = [...elementsBelow(element), ...after, further];
  // A hidden twin is a row of the same list, for another screen size.
  return near.find((e) => e && isFolded(e) && !isTwin(e, element) && !isTwin(e, wrapper)) ?? null;
}

/** @type {(a: Element, b: Element | null) => boolean} */
const isTwin = (a, b) => a.localName === b?.localName && /^(a|button|li)$/.test(a.localName);

/** @type {Set<Element> | null} */
let styledForHover = null;

/**
 * Whether a readable style sheet shows something while the pointer is on it.
 * @param {Element} element
 */
export function revealsOnHover(element) {
  // A selector that was cut inside brackets is not valid, and matches nothing.
  styledForHover ??= new Set(hoverSelectors().flatMap((selector) => selected(document, selector)));
  return styledForHover.has(element);
}

function hoverSelectors() {
  const found = new Set();
  /** @type {(CSSStyleSheet | CSSGroupingRule)[]} */
  const groups = [...document.styleSheets];
  for (const group of groups) {
    for (const rule of readableRules(group)) {
      if (!(rule instanceof CSSStyleRule)) {
        if (rule instanceof CSSGroupingRule) groups.push(rule);
      } else if (rule.selectorText.includes(":hover")) {
        if (!REVEALING.some((name) => rule.style.getPropertyValue(name))) continue;
        for (const one of rule.selectorText.split(",")) found.add(REVEALS_ON_HOVER.exec(one)?.[1]);
      }
    }
  }
  return [...found].filter(Boolean);
}

/** @param {CSSStyleSheet | CSSGroupingRule} group */
function readableRules(group) {
  try {
    return group.cssRules;
  } catch {
    return []; // of another origin
  }
}

/** @param {Element} element */
export function namesTip(element) {
  const values = ["class", "data-toggle", "data-bs-toggle"].map((n) => attributeOf(element, n));
  return TIP_NAME.test([...attributeNamesOf(element), ...values].join(" "));
}

/** @type {WeakMap<Element, boolean>} */
const hadTipAtRest = new WeakMap();

/** @type {WeakMap<Element, number>} */
export const heightAtRest = new WeakMap();

/** @param {Element} element */
export function noteAtRest(element) {
  if (!heightAtRest.has(element)) heightAtRest.set(element, clientRectOf(element).height);
  if (!hadTipAtRest.has(element)) hadTipAtRest.set(element, hasPseudoTip(element));
}

/** @param {Element} element */
export const hasNewTip = (element) => !hadTipAtRest.get(element) && hasPseudoTip(element);

/** @param {Element} element */
function hasPseudoTip(element) {
  return ["::before", "::after"].some((pseudo) => {
    const { content, position, display, visibility, opacity } = getComputedStyle(element, pseudo);
    const isShown = display !== "none" && visibility === "visible" && Number(opacity) > 0.5;
    return isShown && position === "absolute" && /^".*\p{L}{2}/u.test(content);
  });
}

/**
 * Whether a script listens on the element itself. Only the page's own world can tell.
 * @type {(element: Element, to: "hover" | "focus") => boolean}
 */
export function listens(element, to) {
  const question = { detail: to, bubbles: true, cancelable: true, composed: true };
  return !element.dispatchEvent(new CustomEvent("pagetruth-listens", question));
}
