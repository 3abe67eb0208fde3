// Finding the links whose scripts ask "Are you sure?", which nothing in their markup may show.

import { apply, wrap } from "./wrap.js";

const CONFIRMS = /\bconfirm\w*\s*\(|\bswal\b/i;
/** Such a handler guards ordinary links. */
const GUARDS_LEAVING = /unsaved|dirty|changes|leaving|external/i;
const DELEGATION = /\.(?:closest|matches)\(\s*(["'`])(.+?)\1\s*\)/g;
/** A longer one does many things, for many elements. */
const LONGEST_HANDLER = 1000;
const sourceOfFunction = Function.prototype.toString;

/** @param {unknown} handler */
function sourceIfConfirming(handler) {
  const source = typeof handler === "function" ? apply(sourceOfFunction, handler, []) : "";
  const asks = source.length <= LONGEST_HANDLER && CONFIRMS.test(source);
  return asks && !GUARDS_LEAVING.test(source) ? source : "";
}

/** @param {any} target */
function librariesHandlers(target) {
  const props = target[Object.keys(target).find((key) => key.startsWith("__reactProps")) ?? ""];
  const ofJquery = /** @type {any} */ (window).jQuery?._data?.(target, "events")?.click ?? [];
  return [{ handler: target.onclick }, { handler: props?.onClick }, ...ofJquery];
}

/** @type {(element: any) => string | undefined} */
function addressOf(element) {
  if (element instanceof HTMLAnchorElement) return element.href;
  const href = element.dataset?.href;
  return href && URL.parse(href, element.baseURI)?.href;
}

/** @type {(target: any, source: string, selector?: string) => unknown[]} */
function elementsServed(target, source, selector) {
  if (addressOf(target)) return [target];
  const selectors = selector ? [selector] : [...source.matchAll(DELEGATION)].map((m) => m[2]);
  const root = target === window ? document : target;
  return selectors
    .filter((text) => /[.#]|\[data-/.test(text))
    .flatMap((text) => [...root.querySelectorAll(text)]);
}

/** Events reach no listener while the page is frozen, so the crawler calls a function instead. */
export function noteConfirmingLinks() {
  /** @type {{target: unknown, handler: unknown, selector?: string}[]} */
  const added = [];
  wrap(EventTarget.prototype, "addEventListener", (real, self, args) => {
    if (args[0] === "click" && sourceIfConfirming(args[1]))
      added.push({ target: self ?? window, handler: args[1] });
    return apply(real, self, args);
  });
  function addresses() {
    const links = [...document.links, ...document.querySelectorAll("[data-href]")];
    const others = [document, document.body ?? document, ...links].flatMap((target) =>
      librariesHandlers(target).map(({ handler, selector }) => ({ target, handler, selector })),
    );
    return [...added, ...others].flatMap(({ target, handler, selector }) => {
      try {
        const source = sourceIfConfirming(handler);
        const served = source ? elementsServed(target, source, selector) : [];
        return served.flatMap((link) => addressOf(link) || []);
      } catch {
        return []; // a selector that only jQuery knows
      }
    });
  }
  Object.defineProperty(window, Symbol.for("pagetruth.confirming"), { value: addresses });
}
