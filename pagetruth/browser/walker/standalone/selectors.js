// Taking selectors apart.

import { splitValue } from "../css.js";

const ESCAPE = String.raw`\\[\da-f]{1,6} ?|\\.`;
const NAME = String.raw`(?:${ESCAPE}|[\w\-\u{80}-\u{10ffff}])+`;
const PART = new RegExp(
  String.raw`\[(?:"(?:\\.|[^"\\])*"|\\.|[^\]])*\]|(?:::?|[.#])?${NAME}\(?|.`,
  "giu",
);
const PSEUDO_ELEMENT = /^::|^:(before|after|first-line|first-letter)$/;

/**
 * Its simple selectors and combinators. One with arguments comes whole.
 * @param {string} selector
 */
function partsOf(selector) {
  /** @type {string[]} */
  const parts = [];
  let depth = 0;
  for (const [part] of selector.matchAll(PART)) {
    if (depth) parts[parts.length - 1] += part;
    else parts.push(part);
    depth += Number(part.endsWith("(") && !part.endsWith("\\(")) - Number(part === ")");
  }
  return parts;
}

/**
 * What selects the element, and what then selects a pseudo-element of it.
 * @param {string} selector
 */
export function withoutPseudoElement(selector) {
  const parts = partsOf(selector);
  const place = parts.findIndex((part) => PSEUDO_ELEMENT.test(part));
  if (place < 0) return [selector, ""];
  return [
    parts
      .slice(0, place)
      .join("")
      .replace(/(^|[ >+~])$/, "$1*"),
    parts.slice(place).join(""),
  ];
}

/**
 * Ids count a million, classes a thousand and tags one.
 * @param {string} selector
 * @returns {number}
 */
export function specificityOf(selector) {
  let sum = 0;
  for (const part of partsOf(selector)) {
    const [, name, inner] = part.match(/^:([\w-]+)\((.*)\)$/s) ?? [];
    const most = (/** @type {string} */ list) =>
      Math.max(0, ...splitValue(list, ",").map(specificityOf));
    if (/^(is|not|has)$/.test(name)) sum += most(inner);
    else if (name?.startsWith("nth-")) sum += 1e3 + most(inner.split(" of ")[1] ?? "");
    else if (part.startsWith("#")) sum += 1e6;
    else if (/^[.[:]/.test(part)) sum += name === "where" ? 0 : 1e3;
    else if (/^[\w\\]/.test(part)) sum += 1;
  }
  return sum;
}

/**
 * A selector for that class, with that specificity.
 * @type {(name: string, specificity: number) => string}
 */
export function selectorOfClass(name, specificity) {
  const [ids, classes, tags] = [1e6, 1e3, 1].map((unit) => Math.floor(specificity / unit) % 1e3);
  const own = classes ? `.${name}`.repeat(classes) : `:where(.${name})`;
  const padding = ["#_".repeat(ids), Array(tags).fill("_").join(" ")].filter(Boolean);
  if (!padding.length) return own;
  return `${own}:not(${padding.reverse().join("")})`;
}

/**
 * The classes, as `.name`, the ids, as `#name`, and the attributes, as `[name`, that it mentions.
 * @param {string} selector
 */
export function namesIn(selector) {
  const names = [...selector.matchAll(PART)].map(([part]) => part.match(/^\[[\w-]+/)?.[0] ?? part);
  return names
    .filter((name) => /^[.#[]/.test(name))
    .map((name) =>
      name.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, plain) =>
        code ? String.fromCodePoint(Number.parseInt(code, 16)) : plain,
      ),
    );
}
