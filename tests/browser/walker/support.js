// The walker binds DOM getters as it loads, so it is imported after jsdom's are in place.

import assert from "node:assert/strict";
import { JSDOM } from "jsdom";

export const { window } = new JSDOM();
for (const name of Object.getOwnPropertyNames(window)) {
  if (/^(Node|ShadowRoot|\w*Element|document)$/.test(name)) globalThis[name] = window[name];
}
// What jsdom lacks, having no layout.
globalThis.SVGUseElement ??= class {};
Object.defineProperty(Element.prototype, "currentCSSZoom", { get: () => 1 });
globalThis.getComputedStyle = (element) =>
  new Proxy(window.getComputedStyle(element), {
    get(style, name) {
      const value = style[name];
      return typeof value === "function" ? value.bind(style) : value;
    },
  });

export const walker = (path) => import(`../../../pagetruth/browser/walker/${path}`);

export const sidesOf = ({ left, top, right, bottom }) =>
  [left, top, right, bottom].map((side) => Math.round(side * 100) / 100 + 0);

export function assertNear(actual, expected, tolerance = 0.01) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}

/** The same numbers from 0 to 1 on every run. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
