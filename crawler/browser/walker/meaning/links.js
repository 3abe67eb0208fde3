import { attributeOf } from "../dom.js";

/**
 * Where an element links to, if it is a link to a page.
 * @param {Element} element
 */
export function linkTarget(element) {
  const isLink = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
  if (!isLink || attributeOf(element, "download") !== null) return null;
  return /^https?:/.test(element.href) ? element.href : null;
}
