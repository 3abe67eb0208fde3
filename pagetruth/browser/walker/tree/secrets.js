// Form fields that hold a password, a card number or a code. Their values are never recorded.

/** @import { Item } from "./item.js" */
/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */
import { attributeOf, elementAbove } from "../dom.js";
import {
  ABOUT_PASSWORDS,
  CARD_WORDS,
  CODE_WORDS,
  PASSWORD_WORDS,
  PIN_WORDS,
} from "./secret-words.js";

const DECLARED_SECRET = /password|cc-(number|csc)|one-time-code/i;
const MAY_HOLD_SECRET = /^(hidden|number|password|tel|text|textarea)$/;
const LONG_NUMBER = /(?<![\w.-])\d{4}(?:[ -]?\d){9,15}(?![\w-])/g;
/** Visa, Mastercard, American Express, Diners, JCB, Discover, UnionPay, Maestro and Mir. */
const CARD_NUMBER = /^(4\d{12}|3[47]\d{13}|3[0689]\d{12}|(2[2-7]|35|[4-6]\d)\d{14}(\d{3})?)$/;
const LONGEST_CAPTION = 60;
const LONGEST_PART = 4;

/** @type {(element: Element) => element is Field} */
export const isField = (element) =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

/**
 * @param {Element} element
 * @param {string} [typed] what is about to be its value
 */
export function holdsSecret(element, typed) {
  if (!isField(element) || !MAY_HOLD_SECRET.test(element.type)) return false;
  if (DECLARED_SECRET.test(`${element.type} ${attributeOf(element, "autocomplete")}`)) return true;
  const value = typed || element.value || element.defaultValue;
  if (!value) return false;
  if ([value, element.defaultValue].some(holdsCardNumber)) return true;
  const isPin = /^[\d ]+$/.test(value) && !/postal/.test(element.autocomplete);
  return captionsOf(element).some(
    (words) =>
      (PASSWORD_WORDS.test(words) && !ABOUT_PASSWORDS.test(words)) ||
      CARD_WORDS.test(words) ||
      CODE_WORDS.test(words) ||
      (isPin && PIN_WORDS.test(words)),
  );
}

/**
 * The attributes in which a field has its secret.
 * @param {Element} element
 */
export function secretAttributesOf(element) {
  if (!isField(element) || !holdsSecret(element)) return [];
  const values = [element.value, element.defaultValue].map(withoutSeparators).filter(Boolean);
  const copies = [...element.attributes].filter(
    ({ name, value }) =>
      name === "value" ||
      (/^(data-|aria-value|title$)/.test(name) && values.includes(withoutSeparators(value))),
  );
  return copies.map(({ name }) => name);
}

/**
 * What has been typed into fields for secrets, which the page may repeat elsewhere.
 * @param {Element[]} elements
 */
export function typedSecrets(elements) {
  const fields = elements.filter(isField).filter((e) => e.type !== "hidden" && holdsSecret(e));
  return fields.flatMap(({ value }) => {
    const cards = cardNumbersIn(value);
    return cards.length ? [...cards, ...cards.map(withoutSeparators)] : value.toWellFormed();
  });
}

/**
 * Whether a field draws its secret for anyone to read.
 * @param {Item} item
 */
export const showsSecret = (item) =>
  !item.pseudo &&
  isField(item.element) &&
  !drawsDots(item) &&
  item.element.value !== "" &&
  holdsSecret(item.element);

/** @param {Item} item a field */
export const drawsDots = ({ element, style }) =>
  /** @type {Field} */ (element).type === "password" ||
  style.getPropertyValue("-webkit-text-security") !== "none";

/** @param {string} text */
const withoutSeparators = (text) => text.replace(/[\s-]/g, "");

/** @param {string} text */
const holdsCardNumber = (text) => cardNumbersIn(text).length > 0;

/** @param {string} text */
function cardNumbersIn(text) {
  return (text.match(LONG_NUMBER) ?? []).filter((number) => {
    const digits = withoutSeparators(number);
    const luhn = [...digits].reverse().map((digit, n) => Number(digit) * (n % 2 ? 2 : 1));
    const sum = luhn.reduce((total, part) => total + (part > 9 ? part - 9 : part), 0);
    return CARD_NUMBER.test(digits) && sum % 10 === 0;
  });
}

/**
 * All that a field is called, each in the form that secret-words.js expects.
 * @param {Field} field
 */
function captionsOf(field) {
  const labels = [...(field.labels ?? []), ...(field.ariaLabelledByElements ?? [])];
  const own = ["aria-label", "placeholder", "title"].map((name) => attributeOf(field, name));
  const captions = [...labels.map((label) => label.textContent), ...own];
  if (!labels.length && field.type !== "hidden") captions.push(captionBefore(field));
  // One box for each digit, or for each group of them.
  if (field.maxLength > 0 && field.maxLength <= LONGEST_PART) {
    const group = field.closest("fieldset, [role=group]");
    captions.push(
      group &&
        (attributeOf(group, "aria-label") ?? group.querySelector("legend")?.textContent ?? ""),
    );
  }
  // A password that is shown has the button that hides it.
  const next = field.nextElementSibling;
  if (next?.matches("button, [role=button]")) {
    const action = attributeOf(next, "aria-label") ?? next.textContent ?? "";
    if (/^\s*(hide|show|toggle)\b/i.test(action)) captions.push(action);
  }
  const names = [field.name, field.id].map((name) => name.replace(/([a-z])([A-Z])/g, "$1 $2"));
  return [...captions, ...names].map((words) =>
    (words ?? "")
      .toLowerCase()
      .replace(/[\s_.:*[\]-]+/g, " ")
      .trim(),
  );
}

/**
 * The few words just before a field that has no label, as in the cell to its left.
 * @param {Element} field
 */
function captionBefore(field) {
  for (const start of [field, elementAbove(field)]) {
    for (let node = start?.previousSibling; node; node = node.previousSibling) {
      if (node instanceof Comment) continue;
      if (
        node instanceof Element &&
        node.matches("input, textarea, :has(input, textarea), a, button")
      )
        return "";
      const words = node.textContent?.trim();
      if (words) return words.length <= LONGEST_CAPTION ? words : "";
    }
  }
  return "";
}
