// What a field is, what it is called, and what it holds. See tasks/recipes/forms/fields.py.

import {
  ancestorsOf,
  attributeOf,
  clientRectOf,
  isRendered,
  isShowing,
  matchesSelector,
  selected,
} from "../dom.js";
import { CARD_WORDS, CODE_WORDS, PASSWORD_WORDS, PIN_WORDS } from "../tree/secret-words.js";
import { screenBoxOf } from "./finding.js";
import { uniqueSelector } from "./selectors.js";

const CARD_OR_PASSWORD = "[type=password], [autocomplete*=password], [autocomplete*=cc-]";
const OTHER_SECRET = /secret|token|\b(api|access|private|ssh|gpg) key|iban|\bssn\b|captcha/;
const LOCKED = ":disabled, [aria-disabled=true], .disabled, .disabled *";
const THUMB = "[class*=thumb i], [class*=handle i], [class*=knob i]";
/** These editors take the keys in a hidden text area, and draw its lines themselves. */
const CODE = ":is(.monaco-editor, .CodeMirror, .ace_editor)";
const CODE_LINES = ".view-lines, .CodeMirror-code, .ace_text-layer";
const LONGEST_CAPTION = 70;
const WRAPPER_LEVELS = 4;

/** The first that matches decides. */
const KINDS = Object.entries({
  other: "input:is([type=file], [type=color], [type=month], [type=week]), select[multiple]",
  select: "select",
  toggle: "[type=checkbox], [role=checkbox], [role=switch]",
  radio: "[type=radio], [role=radio]",
  slider: "[type=range], [role=slider]",
  moment: "input:is([type=date], [type=time], [type=datetime-local])",
  autocomplete:
    "input:is([role=combobox], [aria-autocomplete=list]):not([readonly], [aria-haspopup=dialog])",
  dropdown:
    "[role=combobox]:not(textarea, input[aria-haspopup=dialog]), [aria-haspopup=listbox]:not(textarea)",
  text: "input, textarea",
  editor: `[contenteditable]:not([contenteditable=false]), ${CODE}:not(${CODE} *)`,
});
const NO_FIELD = "[type=hidden], [type=submit], [type=button], [type=reset], [type=image]";
export const FIELD = `:is(${KINDS.map(([, css]) => css).join(", ")}):not(input:is(${NO_FIELD}))`;

/** @type {(element: any) => string} */
// biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count
const linesOf = (element) => element.innerText ?? "";

/** @param {Element} element */
export const textOf = (element) => linesOf(element).replace(/\s+/g, " ").trim();

/**
 * A mark may be drawn by its label. Other unseen fields serve a widget, or are traps for robots.
 * @param {any} field
 */
export function isOffered(field) {
  const isMark = matchesSelector(field, "[type=checkbox], [type=radio], [type=range]");
  const { right, width, height } = clientRectOf(field);
  if (isMark) return [field, ...(field.labels ?? [])].some((part) => isRendered(part));
  const isPart = field.parentElement?.closest(
    `[role=combobox]:not(:has(> [role=combobox])), ${CODE}`,
  );
  return !isPart && isShowing(field) && right > 0 && Math.min(width, height) > 4;
}

/** @param {any} field */
export function describe(field) {
  const given = (/** @type {string} */ name) => attributeOf(field, name) ?? "";
  const kind = KINDS.find(([, css]) => matchesSelector(field, css))?.[0];
  const caption = captionOf(field);
  const hints = wordsOf(["name", "id", "aria-label"].map(given).join(" "));
  const inner = kind === "dropdown" ? selected(field, "input") : [];
  const isRequired = [field, ...inner].some((e) =>
    matchesSelector(e, ":required, [aria-required=true]"),
  );
  return {
    selector: uniqueSelector(field),
    face: isShowing(field) || !field.labels?.length ? null : uniqueSelector(field.labels[0]),
    kind,
    type: field.type ?? "",
    boxes: [field, ...(field.labels ?? [])].map(screenBoxOf),
    caption: caption.replace(/\s*[*:：]+\s*$|^\*\s*|\s*\((required|optional)\)$/gi, ""),
    group: kind === "radio" ? groupOf(field) : "",
    hints,
    help: referenced(field, "aria-describedby").map(textOf).join(" "),
    ...Object.fromEntries(
      ["name", "placeholder", "autocomplete", "pattern", "step"].map((n) => [n, given(n)]),
    ),
    min: given("min") || given("aria-valuemin"),
    max: given("max") || given("aria-valuemax"),
    value: heldBy(field, kind),
    is_checked: field.checked ?? given("aria-checked") === "true",
    is_native: matchesSelector(field, "input, textarea, select"),
    is_required: isRequired || /\*/.test(caption),
    is_valid: (field.validity?.valid ?? true) && given("aria-invalid") !== "true",
    is_locked: matchesSelector(field, LOCKED) || hasNoChoice(field),
    is_readonly: matchesSelector(field, "[readonly]"),
    is_secret: isSecret(field, [caption, hints, given("placeholder")]),
    has_focus: matchesSelector(field, ":focus-within"),
    thumb: kind === "slider" ? selected(field, THUMB).map(screenBoxOf)[0] : undefined,
    inset: Number.parseFloat(getComputedStyle(field).paddingLeft),
    options: [...(field.options ?? [])]
      .filter((o) => o.value && !o.selected && !o.hidden && !o.matches(":disabled"))
      .map((o) => o.label),
  };
}

/** @param {Element} field */
function hasNoChoice(field) {
  const list = field
    .closest("[role=combobox]:has([role=listbox])")
    ?.querySelector("[role=listbox]");
  if (!list) return false;
  return !list.textContent?.trim() || list.querySelectorAll("[role=option]").length === 1;
}

/** @type {(field: any, kind?: string) => string} */
function heldBy(field, kind) {
  if (matchesSelector(field, "input, textarea, select")) return field.value;
  const [lines = field] = selected(field, CODE_LINES);
  return kind === "slider" ? (attributeOf(field, "aria-valuenow") ?? "") : textOf(lines);
}

/** @param {string} text */
const wordsOf = (text) =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[-_.[\]]+/g, " ")
    .trim()
    .toLowerCase();

/** @type {(field: Element, names: string[]) => boolean} */
function isSecret(field, names) {
  if (matchesSelector(field, `${CARD_OR_PASSWORD}, [autocomplete=one-time-code]`)) return true;
  const kinds = [PASSWORD_WORDS, CARD_WORDS, CODE_WORDS, PIN_WORDS, OTHER_SECRET];
  const isTyped = !matchesSelector(field, "[type=checkbox], [type=radio], [type=search]");
  return isTyped && names.some((name) => kinds.some((words) => words.test(wordsOf(name))));
}

/** @param {Element} element */
function referenced(element, attribute = "aria-labelledby") {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = attributeOf(element, attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById(id) ?? []);
}

/**
 * Many forms tie no label to a field, and only put the two into one wrapper.
 * @param {any} field
 */
function captionOf(field) {
  const isMark = matchesSelector(field, "[role=checkbox], [role=radio], [role=switch]");
  const labels = [...(field.labels ?? []), ...referenced(field), ...(isMark ? [field] : [])];
  for (const wrapper of ancestorsOf(field).slice(0, WRAPPER_LEVELS)) {
    if (selected(/** @type {any} */ (wrapper), FIELD).filter(isOffered).length > 1) break;
    const near = selected(/** @type {any} */ (wrapper), "label, legend");
    labels.push(...near.filter((label) => !field.contains(label)));
  }
  for (const label of labels.filter((each) => isShowing(each) && (isMark || each !== field))) {
    const own = label !== field && label.contains(field) ? linesOf(field) : "";
    const last = label.lastElementChild;
    const command = last?.matches("a:not([href]), button") ? linesOf(last) : "";
    const [words] = linesOf(label).replace(own, "").replace(command, "").trim().split("\n");
    const isRead = clientRectOf(label).width > 2 && words.length <= LONGEST_CAPTION;
    if (words && isRead) return words.replace(/\s+/g, " ").trim();
  }
  return "";
}

/** @param {Element} radio */
function groupOf(radio) {
  const group = radio.closest("fieldset, [role=radiogroup]");
  const [title] = group
    ? [...referenced(group), ...selected(/** @type {any} */ (group), "legend")]
    : [];
  return title ? textOf(title).replace(/\s*[*:：]+$/, "") : "";
}
