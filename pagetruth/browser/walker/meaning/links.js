import { attributeOf } from "../dom.js";

/**
 * Where an element links to, if it is a link to a page.
 * @param {Element} element
 */
function linkTarget(element) {
  const isLink = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
  if (!isLink || attributeOf(element, "download") !== null) return null;
  return /^https?:/.test(element.href) ? element.href : null;
}

/**
 * Each link's target, and whether any link to it may be followed.
 * @param {Element[]} elements
 */
export function linksAmong(elements) {
  /** @type {Record<string, boolean>} */
  const links = {};
  for (const element of elements) {
    const target = linkTarget(element);
    if (target)
      links[target] ||= !/\b(nofollow|ugc|sponsored)\b/i.test(attributeOf(element, "rel") ?? "");
  }
  return links;
}
