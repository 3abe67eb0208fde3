// The controls that are left alone, because pressing them could do more than show something.

import {
  allWithin,
  attributeNamesOf,
  attributeOf,
  clientRectOf,
  isShowing,
  matchesSelector,
  selfAndAbove,
} from "../dom.js";
import { folded } from "../overlays/words.js";
import { HARM_NAME, HARMS } from "./harm-words.js";
import { isStyleToggle, toggleOf } from "./toggles.js";

const VALUE_ROLES = `:is([role=checkbox], [role=radio], [role=switch], [role=option], [role=slider],
  [role=menuitemcheckbox], [role=menuitemradio])`;
const CHANGES_A_VALUE = `${VALUE_ROLES}, [type=file], [type=reset], [type=submit], [type=image],
  [download], [data-method], [data-turbo-method], [data-confirm], [hx-post], [hx-put], [hx-delete]`;
const WORDED = ["aria-label", "title", "alt", "value", "data-tooltip", "data-original-title"];
const NAMING =
  /^(id|class|name|href|src|xlink:href|onclick|formaction|hx-get|data-(action|icon|test\w*))$/;
export const SETS_SCHEME =
  /\b(dark|light|night) (mode|theme)\b|\b(toggle|switch) theme\b|\btheme (toggle|switch)/;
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
    if (operated instanceof HTMLButtonElement) {
      const sends = operated.type !== "button" && operated.form !== null;
      return sends || matchesSelector(operated, VALUE_ROLES);
    }
    const toggle = toggleOf(element);
    if (toggle) return !isStyleToggle(toggle);
    return operated !== null && matchesSelector(operated, CHANGES_A_VALUE);
  });
}

/**
 * Whether a click would set something at once: a checkbox under its drawn face, the order of a
 * table, the colour scheme or the clipboard. Later states would show the page so changed.
 * @type {(control: Element, name: string) => boolean}
 */
export function setsSomething(control, name) {
  const parts = allWithin(control, MAX_PARTS);
  const { width, height } = clientRectOf(control);
  const isFace = parts.some((part) => {
    const input = toggleOf(part);
    const box = input && clientRectOf(input);
    return box && box.width * box.height * 2 > width * height && !isStyleToggle(input);
  });
  if (isFace) return true;
  if (matchesSelector(control, "summary, [aria-haspopup], [aria-expanded], [role=tab]"))
    return false;
  const inHeading = selfAndAbove(control).some((e) =>
    matchesSelector(e, "th, [role=columnheader]"),
  );
  const words = [name.toLowerCase(), ...parts.map(namingWordsOf)].join(" ");
  return (
    (inHeading && /\bsort/.test(words)) ||
    SETS_SCHEME.test(words) ||
    attributeNamesOf(control).some((attribute) => attribute.includes("clipboard"))
  );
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
