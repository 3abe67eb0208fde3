// Noticing that `@media (scripting)` has restyled a page, even from sheets that cannot be read.

import { allElements, attributeOf, elementAbove, isShowing, localNameOf } from "../dom.js";

const LOOKS = ["color", "background-color", "background-image", "filter", "clip-path"];
const MOVES = ["opacity", "transform", "translate", "scale", "rotate"];

/** It changes if switching scripts off changes the page. */
export function scriptingFingerprint() {
  let hash = document.getAnimations().length;
  /** @param {number} value */
  const mix = (value) => {
    hash = (Math.imul(hash, 31) + value) | 0;
  };
  const sheets = [...Document.prototype.querySelectorAll.call(document, "style")];
  const own = sheets.map((sheet) => sheet.textContent).join("");
  const hasLinked = own.includes("@import") || [...document.styleSheets].some(({ href }) => href);
  const kinds = new Set();
  for (const element of allElements()) {
    const size = element instanceof HTMLElement ? element.offsetWidth + element.offsetHeight : 0;
    const shows = isShowing(element);
    mix(shows ? size + 1 : 0);
    if (!shows || !hasLinked) continue;
    // Styles are slow to read, so one element stands for all that a selector is likely to match.
    const kind = `${kindOf(elementAbove(element) ?? element)}>${kindOf(element)}`;
    if (kinds.has(kind)) continue;
    kinds.add(kind);
    for (const character of lookOfKind(element)) mix(character.charCodeAt(0));
  }
  mix(Number(/\(\s*scripting/.test(own) && matchMedia("(scripting: none)").matches));
  return hash;
}

/** @param {Element} element */
const kindOf = (element) =>
  `${localNameOf(element)}#${attributeOf(element, "id")}.${attributeOf(element, "class")}`;

/** @param {Element} element */
function lookOfKind(element) {
  // Scripts change the style attribute with every frame.
  const style = getComputedStyle(element);
  const names = attributeOf(element, "style") ? LOOKS : [...LOOKS, ...MOVES];
  return names.map((name) => style.getPropertyValue(name).slice(0, 200)).join();
}
