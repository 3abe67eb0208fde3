import { attributeNamesOf, attributeOf } from "../dom.js";
import { ownStyleOf } from "../forced.js";
import { shortened } from "../strings.js";
import { secretAttributesOf } from "./secrets.js";

const MAX_ATTRIBUTE_LENGTH = 2048;
const MAX_DATA_URL_LENGTH = 64;

/** @param {Element} element */
export function describeAttributes(element) {
  /** @type {Record<string, string>} */
  const attributes = Object.create(null);
  const secret = secretAttributesOf(element);
  for (const name of attributeNamesOf(element)) {
    if (secret.includes(name)) continue;
    const value = name === "style" ? ownStyleOf(element) : (attributeOf(element, name) ?? "");
    if (value === null) continue;
    const length = value.startsWith("data:") ? MAX_DATA_URL_LENGTH : MAX_ATTRIBUTE_LENGTH;
    attributes[name.toWellFormed()] = shortened(value, length);
  }
  return attributes;
}
