import { attributeNamesOf, attributeOf } from "./dom.js";
import { shortened } from "./strings.js";

const MAX_ATTRIBUTE_LENGTH = 2048;
const MAX_DATA_URL_LENGTH = 64;

/** @param {Element} element */
export function describeAttributes(element) {
  /** @type {Record<string, string>} */
  const attributes = Object.create(null);
  const isPassword = element instanceof HTMLInputElement && element.type === "password";
  for (const name of attributeNamesOf(element)) {
    if (isPassword && name === "value") continue;
    const value = attributeOf(element, name) ?? "";
    const length = value.startsWith("data:") ? MAX_DATA_URL_LENGTH : MAX_ATTRIBUTE_LENGTH;
    attributes[name.toWellFormed()] = shortened(value, length);
  }
  return attributes;
}
