// What pressing a control can be expected to do.

import {
  allElements,
  attributeOf,
  clientRectOf,
  isShowing,
  matchesSelector,
  selfAndAbove,
} from "../dom.js";
import { declaresOpening } from "../states/declared.js";
import { isUnfitToPress, mayHarm, namingWordsOf, SETS_SCHEME } from "../states/harm.js";
import { panelOf } from "../states/hints.js";
import { isOutOfFlow } from "../states/toggles.js";
import { lettersOf } from "./finding.js";

const PRESSABLE = "a[href], button, summary, [role=button], [role=link], [role=tab]";
const IS_CURRENT = `[aria-selected=true], [aria-checked=true], [aria-pressed=true], [aria-current=page],
  [aria-expanded=true], details[open] > summary, .active, .selected, .Mui-selected`;
/** A cookie would carry such a choice into the crawl's other pages. */
const PREFERENCE = /\b(lang|languages?|locale|currency)\b|\btheme=/;

/** @param {Element} element nothing, for a place in this page */
function addressOf(element) {
  const link = selfAndAbove(element).find((e) => e instanceof HTMLAnchorElement);
  const href = link ? (attributeOf(link, "href") ?? "") : "";
  return link && /^https?:/.test(link.href) && /^([^#]|#!?\/)/.test(href) ? link.href : "";
}

/** The page's links, hidden ones too, and whether each shows below the screen. */
export const allLinks = () =>
  allElements()
    .filter((e) => e instanceof HTMLAnchorElement)
    .map((e) => [e.href, isShowing(e) && clientRectOf(e).top > innerHeight]);

/** By their letters. */
export const shownControls = () =>
  Map.groupBy(
    allElements().filter((e) => matchesSelector(e, PRESSABLE) && isShowing(e)),
    (e) => lettersOf(e.textContent ?? ""),
  );

/** @type {(element: Element, name: string) => string} */
export function riskOf(element, name) {
  if (mayHarm(element, name)) return "harm";
  return isUnfitToPress(element) ? "value" : "none";
}

/**
 * As `Offer` in tasks/recipes/walks/offers.py.
 * @type {(element: Element, name: string, shown: Map<string, Element[]>) => object}
 */
export function offerOf(element, name, shown) {
  const [url, panel] = [addressOf(element), panelOf(element)];
  const letters = lettersOf(element.textContent ?? "");
  /** @param {Element} e */
  const isRival = (e) =>
    !(e.contains(element) || element.contains(e) || (url && addressOf(e) === url));
  const own = `${name.toLowerCase()} ${namingWordsOf(element)}`;
  const around = element.parentElement ? namingWordsOf(element.parentElement) : "";
  return {
    risk: riskOf(element, name),
    url,
    declares: declaresOpening(element, name),
    has_panel: panel !== null,
    may_hover: panel !== null && isOutOfFlow(panel),
    has_rival: Boolean(letters) && (shown.get(letters) ?? []).some(isRival),
    is_current: !panel && matchesSelector(element, IS_CURRENT), // some always claim to be open
    is_elsewhere: matchesSelector(element, "[target]:not([target=_self], [target=''])"),
    is_preference:
      matchesSelector(element, "[hreflang], [lang]") ||
      SETS_SCHEME.test(own) ||
      (url ? PREFERENCE.test(new URL(url).search) : PREFERENCE.test(`${own} ${around}`)),
  };
}
