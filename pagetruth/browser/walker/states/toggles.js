// Drawers, menus, tabs and accordions without scripts hang on a checkbox or a radio button.

import {
  allElements,
  attributeOf,
  clientRectOf,
  isShowing,
  matchesSelector,
  selected,
} from "../dom.js";

const SMALLEST_PANEL = 1200;
const MAX_TRIALS = 40;
const MOST_FAILURES_OF_A_MAKE = 3;
const OPENER_NAME = /menu|nav|burger|drawer|tabs?\b|accordion|collaps|modal|dropdown/i;
const SWITCH_NAME = /switch|slider|on-?off/i;

/** @type {Map<HTMLInputElement, Element | null>} */
const panels = new Map();
/** @type {Map<string, number>} */
const failures = new Map();

/**
 * The checkbox or radio button that a click on an element sets.
 * @param {Element} element
 */
export function toggleOf(element) {
  const input = element instanceof HTMLLabelElement ? element.control : element;
  return input instanceof HTMLInputElement && /^(checkbox|radio)$/.test(input.type) ? input : null;
}

/**
 * Whether it only shows something, and is no value of a form and no setting.
 * @param {HTMLInputElement} input
 */
export function isStyleToggle(input) {
  if (!couldBeStyleToggle(input)) return false;
  const panel = panelOfToggle(input);
  const names = [input, ...(input.labels ?? [])].flatMap((e) => [e.id, attributeOf(e, "class")]);
  // A switch may unfold more settings below it, but opens no layer.
  if (SWITCH_NAME.test(names.join(" "))) return panel !== null && isOutOfFlow(panel);
  return panel !== null || OPENER_NAME.test(names.join(" "));
}

/** @param {HTMLInputElement} input */
function couldBeStyleToggle(input) {
  const parts = [input, ...(input.labels ?? [])];
  if (input.form || parts.some((e) => matchesSelector(e, "[role=switch], [switch], [required]")))
    return false;
  const isDrawnAsTab = input.type === "radio" && getComputedStyle(input).appearance === "none";
  return !isSeen(input) || (isDrawnAsTab && matchesSelector(input, "[role=tab], [class*=tab]"));
}

/**
 * What the page's styles show when it is toggled. Trying it also covers sheets that cannot be read.
 * @param {HTMLInputElement} input
 */
export function panelOfToggle(input) {
  if (panels.has(input)) return panels.get(input) ?? null;
  const make = [input, input.parentElement].map((e) => e && attributeOf(e, "class")).join();
  const isHopeless = (failures.get(make) ?? 0) >= MOST_FAILURES_OF_A_MAKE && make.length > 1;
  const isChosen = input.type === "radio" && input.checked;
  if (isChosen || isHopeless || panels.size >= MAX_TRIALS || !couldBeStyleToggle(input))
    return null;

  const own = [input, ...(input.labels ?? [])];
  const unseen = allElements().filter((e) => !isSeen(e));
  const panel = whileToggled(input, () =>
    unseen.find((e) => {
      const { width, height } = clientRectOf(e);
      if (width * height < SMALLEST_PANEL || !isSeen(e)) return false;
      // Some drawers lie inside their label. So does the "On" of a switch, but that stays put.
      return isOutOfFlow(e) ? height > 60 || !isWithin(e, own) : !isWithin(e, own);
    }),
  );
  panels.set(input, panel ?? null);
  if (!panel) failures.set(make, (failures.get(make) ?? 0) + 1);
  return panel ?? null;
}

/** @type {(element: Element, holders: Element[]) => boolean} */
const isWithin = (element, holders) => holders.some((holder) => holder.contains(element));

/** @param {Element} element */
export const isOutOfFlow = (element) => /absolute|fixed/.test(getComputedStyle(element).position);

/** @param {Element} element */
function isSeen(element) {
  const { left, right, top, bottom, width, height } = clientRectOf(element);
  if (Math.min(width, height) < 3 || right <= 0 || left >= innerWidth || !isShowing(element))
    return false;
  if (bottom > 0 && top < innerHeight) return true;
  return bottom + scrollY > 0 && getComputedStyle(element).position !== "fixed";
}

/**
 * No event is sent, and no transition starts, so the page's scripts notice nothing.
 * @type {<T>(input: HTMLInputElement, look: () => T) => T}
 */
function whileToggled(input, look) {
  const root = /** @type {Document} */ (input.getRootNode());
  const radios = /** @type {HTMLInputElement[]} */ (selected(root, "input[type=radio]:checked"));
  const [wasChecked, still] = [input.checked, new CSSStyleSheet()];
  const animated = new Set(root.getAnimations());
  still.replaceSync("* { transition: none !important }");
  root.adoptedStyleSheets.push(still);
  try {
    input.checked = !wasChecked;
    for (const animation of root.getAnimations()) if (!animated.has(animation)) animation.cancel();
    return look();
  } finally {
    input.checked = wasChecked;
    for (const radio of radios) radio.checked = true;
    clientRectOf(input); // styles are applied before transitions return
    root.adoptedStyleSheets.pop();
  }
}
