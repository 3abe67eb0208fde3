// Styles that we force on elements. They show in the screenshot, but not in attributes or HTML.

import { attributeOf, childNodesOf, elementAbove, inlineStyleOf, localNameOf } from "./dom.js";
import { toUndo } from "./undo.js";

/**
 * @typedef {object} Forced
 * @property {string | null} own the page's style attribute
 * @property {string | null} written the attribute as we left it
 * @property {Set<string>} names
 */

const XHTML = "http://www.w3.org/1999/xhtml";

/** @type {Map<HTMLElement | SVGElement, Forced>} */
const forced = new Map();

/** @param {HTMLElement | SVGElement} element */
const declarationsOf = (element) =>
  element instanceof HTMLElement ? inlineStyleOf(element) : element.style;

/**
 * @param {Element} element
 * @param {Record<string, string>} values
 * @returns {() => void} what takes them back at once
 */
export function forceStyle(element, values) {
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return () => {};
  const [own, earlier] = [ownStyleOf(element), forced.get(element)];
  const putBack = saveStyle(element);
  const release = () => {
    putBack();
    if (earlier) forced.set(element, earlier);
    else forced.delete(element);
  };
  toUndo(release);
  const style = declarationsOf(element);
  for (const [name, value] of Object.entries(values)) style.setProperty(name, value, "important");
  const names = new Set([...(earlier?.names ?? []), ...Object.keys(values)]);
  forced.set(element, { own, written: attributeOf(element, "style"), names });
  return release;
}

/**
 * A pseudo-element has no attribute to force a style through.
 * @type {(element: Element, pseudo: string, values: Keyframe) => void}
 */
export function forcePseudoStyle(element, pseudo, values) {
  const options = { fill: /** @type {const} */ ("both"), pseudoElement: pseudo };
  const animation = Element.prototype.animate.call(element, [values, values], options);
  animation.persist();
  toUndo(() => animation.cancel());
}

/**
 * The style attribute without what we forced.
 * @param {Element} element
 */
export function ownStyleOf(element) {
  const attribute = attributeOf(element, "style");
  const record = forced.get(/** @type {HTMLElement} */ (element));
  if (!record) return attribute;
  if (attribute === record.written) return record.own;
  // The page has changed it since.
  const [now, before] = [attribute, record.own].map((text) => {
    const { style } = /** @type {HTMLElement} */ (document.createElementNS(XHTML, "p"));
    style.cssText = text ?? "";
    return style;
  });
  for (const name of record.names) {
    if (now.getPropertyPriority(name))
      now.setProperty(name, before.getPropertyValue(name), before.getPropertyPriority(name));
  }
  return now.cssText || (record.own === null ? null : "");
}

/**
 * @template T
 * @param {() => T} read must not ask for styles or boxes
 */
export function withOwnStyles(read) {
  const restorers = [...forced.keys()].map((element) => {
    const putBack = saveStyle(element);
    writeStyle(element, ownStyleOf(element));
    return putBack;
  });
  const result = read();
  for (const putBack of restorers) putBack();
  return result;
}

/** What we forced on the document's own elements, by a selector that finds each in its HTML. */
export function forcedStyles() {
  /** @type {Record<string, string>} */
  const found = {};
  for (const [element, { names }] of forced) {
    const style = declarationsOf(element);
    const kept = [...names].filter((name) => name !== "transition" && style.getPropertyValue(name));
    if (kept.length && Node.prototype.getRootNode.call(element) === document)
      found[pathTo(element)] = kept.map((n) => `${n}:${style.getPropertyValue(n)}`).join(";");
  }
  return found;
}

/** @type {(element: Element) => string} */
function pathTo(element) {
  const above = elementAbove(element);
  if (!above) return ":root";
  const name = localNameOf(element);
  const like = childNodesOf(above).filter((n) => n instanceof Element && localNameOf(n) === name);
  const place = like.length > 1 ? `:nth-of-type(${like.indexOf(element) + 1})` : "";
  return `${pathTo(above)}>${CSS.escape(name)}${place}`.toWellFormed();
}

/** @param {HTMLElement | SVGElement} element */
function saveStyle(element) {
  const style = declarationsOf(element);
  const [attribute, { cssText }] = [attributeOf(element, "style"), style];
  return () => {
    writeStyle(element, attribute);
    if (style.cssText !== cssText) style.cssText = cssText; // the page's policy forbids the first
  };
}

/** @type {(element: Element, attribute: string | null) => void} */
function writeStyle(element, attribute) {
  Element.prototype.setAttribute.call(element, "style", attribute ?? "");
  if (attribute === null) Element.prototype.removeAttribute.call(element, "style");
}
