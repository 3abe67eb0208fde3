// What the recorder asks of a user's page, through Playwright. It leaves nothing in the page.

/** @import { Move } from "./scrolls.js" */
import { allElements, attributeOf, clientRectOf, isShowing, localNameOf } from "../dom.js";
import { uniqueSelector } from "../tasks/selectors.js";
import { holdsSecret, isField, typedSecrets } from "../tree/secrets.js";
import { liftPoints, pointsOn } from "./points.js";
import { scrollBox, scrollOffsets, takeBackScrolling, wheelFor } from "./scrolls.js";

const NO_TEXT = /^(button|checkbox|color|file|hidden|image|radio|range|reset|submit)$/;
const STATES = ["aria-checked", "aria-expanded", "aria-pressed", "aria-selected"];
const WITH_STATE = `input, select, textarea, ${STATES.map((name) => `[${name}]`).join()}`;
const MOST_CONTROLS = 300;

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element ?? document.documentElement;
}

/** @type {(element: any, typed: string) => object} a `Field` of tasks/recording/driver.py */
function describeField(element, typed) {
  const isText = isField(element) && !NO_TEXT.test(element.type);
  const value = isText ? element.value : element.isContentEditable ? element.textContent : "";
  const takesText = isText || element.isContentEditable === true;
  // A closed shadow root hides which of its fields has the focus.
  const isClosed = !takesText && !element.shadowRoot && localNameOf(element).includes("-");
  const isChoice = element.matches("input[type=checkbox], input[type=radio]");
  const isButton = element.matches("button, summary, [role=button], input") && !isText && !isChoice;
  return {
    tag: localNameOf(element),
    type: localNameOf(element) === "input" ? element.type : "",
    value,
    takesText,
    isSecret:
      [value, typed, value + typed].some((text) => holdsSecret(element, text)) ||
      (isClosed && element.tabIndex < 0),
    points: pointsOn(element, { position: null, anywhere: false, mayBeCovered: true }),
    isFocused: focusedElement() === element,
    takesFocus: takesText || element.tabIndex >= 0 || attributeOf(element, "tabindex") !== null,
    clickingKeys: [
      ...((isButton && element.type !== "range") || element.matches("a[href]") ? ["Enter"] : []),
      ...((isButton && element.type !== "range") || isChoice ? ["Space", " "] : []),
    ],
  };
}

/** @param {any} element the conditions of a check that hold for it now */
function conditionsOn(element) {
  const found = STATES.filter((name) => attributeOf(element, name) !== null).map((attribute) => ({
    type: "attribute",
    attribute,
    value: attributeOf(element, attribute),
  }));
  if (/^(checkbox|radio)$/.test(element.type)) return [{ type: "checked", value: element.checked }];
  const hasValue = isField(element) || element instanceof HTMLSelectElement;
  const isTold = hasValue && !/^(hidden|file)$/.test(element.type) && !holdsSecret(element);
  return isTold ? [{ type: "value", value: element.value }] : found;
}

export const calls = {
  pointsOn,
  liftPoints,
  scrollOffsets,
  takeBackScrolling,
  focusedElement,
  describeField,
  /** @param {Move[]} moves */
  countMoves: (moves) => moves.length,
  /** @type {(moves: Move[], n: number) => object} */
  wheelFor: (moves, n) => wheelFor(moves[n]),
  /** @param {Move[]} moves */
  makeMoves(moves, end = moves.length) {
    for (const { box, to } of moves.slice(0, end)) scrollBox(box, to);
  },
  /** As they are after a fresh load, unless the page itself scrolls to something. */
  offsetsAtLoad() {
    const offsets = scrollOffsets();
    if (!location.hash && !focusedElement().hasAttribute("autofocus"))
      offsets.delete(/** @type {Element} */ (document.scrollingElement));
    return offsets;
  },

  /** @type {(element: Element, always: boolean) => void} */
  reveal(element, always) {
    const { left, top, right, bottom } = clientRectOf(element);
    const isOut = left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
    const isLarge = bottom - top > innerHeight || right - left > innerWidth;
    if (always || (isOut && !isLarge))
      element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  },

  /** @param {Element} element what Playwright acts on in its place */
  controlOf: (element) =>
    element.matches("input, select, textarea, button, a, [contenteditable]")
      ? element
      : (element.closest("label")?.control ?? element),
  /** @param {any} field one that has just been given the focus */
  keyToCaret({ selectionStart, selectionEnd, value, defaultValue }) {
    // Some fields do not tell. They start at the start, and stay where typing left them.
    if (typeof selectionStart !== "number")
      return value === defaultValue ? "Control+Home" : "Control+End";
    if (selectionEnd === 0) return "Control+Home";
    if (selectionStart === value.length) return "Control+End";
    return selectionStart === 0 && selectionEnd === value.length ? "Control+a" : null;
  },
  tagOf: localNameOf,
  /** @param {HTMLSelectElement} select */
  optionsOf: (select) => [...select.options].map((o) => [o.value, o.label, o.selected]),
  zoom: () => visualViewport?.scale ?? 1,
  language: () => navigator.language,
  secrets: () => typedSecrets(allElements()),

  /** It stays the same while nothing scrolls, comes or goes. */
  motion: () => [allElements().length, ...scrollOffsets().values()].join(),

  /** The page's text, and what a check could say of its controls. */
  facts() {
    const controls = allElements().filter((e) => Element.prototype.matches.call(e, WITH_STATE));
    const shown = controls.filter(
      (e) => isShowing(e) || e.matches("[type=checkbox], [type=radio], select"),
    );
    const conditions = shown.slice(0, MOST_CONTROLS).flatMap((element) => {
      const found = conditionsOn(element);
      const selector = found.length && uniqueSelector(element);
      return selector ? found.map((condition) => ({ ...condition, selector })) : [];
    });
    // biome-ignore lint/performance/useDomNodeTextContent: a check is about the text that is drawn
    return { text: (document.body?.innerText ?? "").replace(/\s+/g, " "), conditions };
  },
};
