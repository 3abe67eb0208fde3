// The controls that are left alone, because pressing them could do more than show something.

import { allWithin, attributeOf, isShowing, matchesSelector, selfAndAbove } from "../dom.js";
import { folded } from "../overlays/words.js";
import { HARM_NAME, HARMS } from "./harm-words.js";

const CHANGES_A_VALUE = `[role=checkbox], [role=radio], [role=switch], [role=option], [role=slider],
  [role=menuitemcheckbox], [role=menuitemradio], [type=file], [type=reset], [type=submit], [type=image],
  [download], [data-method], [data-turbo-method], [data-confirm], [hx-post], [hx-put], [hx-delete]`;
const WORDED = ["aria-label", "title", "alt", "value", "data-tooltip", "data-original-title"];
const NAMING =
  /^(id|class|name|href|src|xlink:href|onclick|formaction|hx-get|data-(action|icon|test\w*))$/;
const MAX_PARTS = 12;
const A_QUESTION = /[?？؟]\W*$/;

/**
 * @param {Element} control
 * @param {string} name its accessible name
 */
export function mayHarm(control, name) {
  if (matchesSelector(control, "summary") && A_QUESTION.test(name)) return false;
  const parts = allWithin(control, MAX_PARTS).filter((e) => e === control || isDrawn(e));
  const words = [name, ...parts.flatMap((e) => WORDED.map((n) => attributeOf(e, n) ?? ""))];
  const isAnswered = matchesSelector(control, "[aria-expanded]") && A_QUESTION.test(name);
  if (!isAnswered && words.some((text) => HARMS.test(folded(text)))) return true;
  return parts.some((part) => HARM_NAME.test(namingWordsOf(part)));
}

/**
 * Whether a click on it, or on a control around it, would send a form or set a value.
 * @param {Element} control
 */
export function isUnfitToPress(control) {
  return selfAndAbove(control).some((element) => {
    const operated = element instanceof HTMLLabelElement ? element.control : element;
    if (operated instanceof HTMLButtonElement)
      return operated.type !== "button" && operated.form !== null;
    if (operated instanceof HTMLInputElement && /^(checkbox|radio)$/.test(operated.type))
      return !isStyleToggle(operated);
    return operated !== null && matchesSelector(operated, CHANGES_A_VALUE);
  });
}

/**
 * Menus and tabs without scripts hang on an unseen checkbox or radio button that no form sends.
 * @param {HTMLInputElement} input
 */
function isStyleToggle(input) {
  const names = `${namingWordsOf(input)} ${[...(input.labels ?? [])].map(namingWordsOf).join(" ")}`;
  const isNamed = /menu|nav|burger|drawer|tabs?\b|accordion|collaps|modal|dropdown/.test(names);
  return !input.form && isNamed;
}

/** @param {Element} element */
const isDrawn = (element) => element instanceof SVGElement || isShowing(element);

/** @param {Element} element */
export function namingWordsOf(element) {
  const values = [...Element.prototype.getAttributeNames.call(element)]
    .filter((name) => NAMING.test(name))
    .map((name) => attributeOf(element, name)?.slice(0, 300));
  // Code that merely takes a class away removes nothing.
  const text = values.join(" ").replace(/classList\.remove|remove(Class|Attribute)/g, "");
  return text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .toLowerCase();
}
