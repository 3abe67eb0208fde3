// Some content fades in when it is scrolled to, and out again when it is left. It is kept shown.

import { childNodesOf, clientRectOf, elementAbove, forceStyle, isRendered } from "../dom.js";

const KEPT_PROPERTIES = [
  "opacity",
  "visibility",
  "transform",
  "translate",
  "scale",
  "clip-path",
  "filter",
];
const FAINTEST_SHOWN = 0.3;

/** @type {Map<Element, {top: number, strength: number, style: Record<string, string>}>} */
const concealed = new Map();

/** @param {CSSStyleDeclaration} style */
const strengthOf = (style) => (style.visibility === "visible" ? Number(style.opacity) : 0);

/** @param {Element | null} element */
const isShowing = (element) =>
  element !== null && isRendered(element, { opacityProperty: true, visibilityProperty: true });

/** @type {(element: Element, style: CSSStyleDeclaration) => void} */
export function watchConcealed(element, style) {
  if (strengthOf(style) >= FAINTEST_SHOWN) return;
  const parent = elementAbove(element);
  const isInherited =
    parent && Number(style.opacity) === 1 && getComputedStyle(parent).visibility !== "visible";
  const rect = clientRectOf(element);
  if (!isInherited && rect.width && rect.bottom + scrollY > innerHeight / 2) {
    concealed.set(element, { top: rect.top + scrollY, strength: 0, style: {} });
  }
}

export function rememberRevealed() {
  for (const [element, best] of concealed) {
    if (best.strength === 1 || best.top > scrollY + innerHeight) continue;
    const style = getComputedStyle(element);
    if (strengthOf(style) <= best.strength) continue;
    // What travels with the viewport, such as a back-to-top button, is not content.
    if (Math.abs(clientRectOf(element).top + scrollY - best.top) > scrollY / 2) continue;
    best.strength = strengthOf(style);
    best.style = Object.fromEntries(
      KEPT_PROPERTIES.map((name) => [name, style.getPropertyValue(name)]),
    );
  }
}

export function keepRevealed() {
  for (const [element, best] of concealed) {
    if (best.strength < FAINTEST_SHOWN || strengthOf(getComputedStyle(element)) >= best.strength)
      continue;
    if (isShowing(elementAbove(element)) && !isReplaced(element)) {
      forceStyle(element, { transition: "none", animation: "none", ...best.style });
    }
  }
}

/**
 * Whether a sibling now shows in its place, as in a slide show.
 * @param {Element} element
 */
function isReplaced(element) {
  const a = clientRectOf(element);
  return childNodesOf(elementAbove(element) ?? element).some((sibling) => {
    if (sibling === element || !(sibling instanceof Element) || !isShowing(sibling)) return false;
    const b = clientRectOf(sibling);
    const gaps = [a.left - b.left, a.top - b.top, a.width - b.width];
    return gaps.every((gap) => Math.abs(gap) < 8);
  });
}
