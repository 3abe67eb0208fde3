// A CSS selector that finds one element on any load of its page, here and in Playwright.

import { attributeOf, elementAbove, localNameOf, openRoots, selected } from "../dom.js";

/** Counters, hashes, and what React's `useId` makes. */
const GENERATED_ID = /\d|^[^a-z]|[^\w-]|_r_|^(radix|headlessui|react-aria)/i;
const GENERATED_VALUE = /[\da-f]{8}|[\n\\"]|^.{80}|^$/i;
const LASTING = ["name", "data-testid", "href", "for", "placeholder", "role", "type"];

/** @param {Element} element the ways to name it without its place, best first */
function ownSelectors(element) {
  const [tag, id] = [CSS.escape(localNameOf(element)), attributeOf(element, "id")];
  /** @param {string} name */
  const by = (name) => {
    const value = attributeOf(element, name) ?? "";
    return GENERATED_VALUE.test(value) ? "" : `[${name}="${value}"]`;
  };
  const isChoice = /^(radio|checkbox)$/.test(attributeOf(element, "type") ?? "");
  const tests = [...(isChoice && by("name") ? [by("name") + by("value")] : []), ...LASTING.map(by)];
  const byId = id && !GENERATED_ID.test(id) ? [`#${id}`] : [];
  return [...byId, ...tests.filter(Boolean).map((test) => tag + test), tag];
}

/** @param {Element} element */
function stepTo(element) {
  const tag = localNameOf(element);
  let place = 1;
  for (let e = element.previousElementSibling; e; e = e.previousElementSibling)
    place += Number(localNameOf(e) === tag);
  return `${CSS.escape(tag)}:nth-of-type(${place})`;
}

/** @type {(element: Element) => string | null} */
export function uniqueSelector(element) {
  const roots = openRoots();
  /** @type {(selector: string, wanted: Element) => boolean} */
  const findsOnly = (selector, wanted) => {
    const found = roots.flatMap(([root]) => selected(root, selector));
    return found.length === 1 && found[0] === wanted;
  };
  // A bare tag or role is unique only until a dialog brings another, so it is a last resort.
  /** @param {Element} e */
  const nameOf = (e) =>
    ownSelectors(e).find(
      (own) => /^#|^(body|main)$|\[(?!role|type)|dialog/.test(own) && findsOnly(own, e),
    );
  const own = nameOf(element);
  if (own) return own;
  let path = stepTo(element);
  for (let above = elementAbove(element); above; above = elementAbove(above)) {
    const anchor = nameOf(above);
    if (anchor) {
      const tries = [...ownSelectors(element).map((s) => `${anchor} ${s}`), `${anchor} > ${path}`];
      return [...tries, ...ownSelectors(element)].find((s) => findsOnly(s, element)) ?? null;
    }
    path = `${stepTo(above)} > ${path}`;
  }
  return null;
}
