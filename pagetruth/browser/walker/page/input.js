// Noting what listens for input: the page as a whole, as scripts that wait for a visitor do, or
// one element, as menus and tooltips do.

import { answer, apply, wrap } from "./wrap.js";

const DEVICE_OF_EVENT = new Map(
  Object.entries({
    mouse: "mousemove mouseover mouseenter pointermove pointerover",
    wheel: "wheel mousewheel",
    touch: "touchstart touchmove touchend",
  }).flatMap(([device, types]) => types.split(" ").map((type) => [type, device])),
);

/** @type {Record<string, string[]>} As React's properties spell them. */
const ELEMENT_EVENTS = {
  hover: ["MouseEnter", "MouseOver", "PointerEnter", "PointerOver"],
  focus: ["Focus", "FocusIn", "Click"],
};

const OF_SCROLLING = [
  "scroll",
  "scrollend",
  "scrollsnapchange",
  "contentvisibilityautostatechange",
];

export function noteInputListeners() {
  const listening = new Map(
    Object.values(ELEMENT_EVENTS).flatMap((types) =>
      types.map((t) => [t.toLowerCase(), new WeakSet()]),
    ),
  );
  /** The devices with a listener that has had no input yet. */
  const awaited = new Set();
  let watchesScrolling = false;
  const knownHandlers = new WeakSet();
  /** @returns {any[]} */
  const wholePage = () => [window, document, document.documentElement, document.body];

  wrap(EventTarget.prototype, "addEventListener", (real, self, args) => {
    const device = DEVICE_OF_EVENT.get(args[0]);
    if (device && wholePage().includes(self ?? window)) awaited.add(device);
    watchesScrolling ||= OF_SCROLLING.includes(args[0]);
    if (self) listening.get(args[0])?.add(self);
    return apply(real, self, args);
  });
  wrap(IntersectionObserver.prototype, "observe", (real, self, args) => {
    watchesScrolling = true;
    return apply(real, self, args);
  });
  answer("deaf", () => {
    const targets = [...wholePage(), visualViewport];
    return !watchesScrolling && !targets.some((t) => t?.onscroll || t?.onscrollend);
  });
  answer("listens", (asked, event) => {
    const element = /** @type {any} */ (event.composedPath()[0]);
    const props = element[Object.keys(element).find((key) => key.startsWith("__reactProps")) ?? ""];
    return ELEMENT_EVENTS[asked].some((type) => {
      const name = type.toLowerCase();
      return listening.get(name)?.has(element) || element[`on${name}`] || props?.[`on${type}`];
    });
  });
  answer("input", (asked) => {
    for (const [type, device] of DEVICE_OF_EVENT) {
      for (const target of device === asked ? wholePage() : []) {
        const handler = target?.[`on${type}`];
        if (typeof handler !== "function" || knownHandlers.has(handler)) continue;
        knownHandlers.add(handler);
        awaited.add(device);
      }
    }
    return awaited.delete(asked);
  });
}
