// The forms of a page, and what the page says once one is sent.

import { ancestorsOf, isShowing, matchesSelector, openRoots, selected } from "../dom.js";
import { describe, FIELD, isOffered, textOf } from "./fields.js";
import { screenBoxOf } from "./finding.js";
import { uniqueSelector } from "./selectors.js";

const HOLDER = "form, dialog, [role=dialog], [role=form], [role=search]";
const BUTTON = "button, input[type=submit], input[type=button], [role=button]";
const ERROR = `[aria-invalid=true], .is-invalid, .negative.message, .alert-danger, .errorlist,
  [class*=error i]:not(form, body, html, main, a, a *, button, button *)`;
const NOTICE = `[role=alert], [role=status], [class*=success i], [class*=flash i], [class*=toast i],
  [class*=snackbar i], .messages li`;
const POPUP = `[role=listbox], [role=menu], [role=dialog], [class*=datepicker i],
  [class*=datetimepicker i], [class*=calendar i]`;
const MOST_FIELDS = 120;
const LONGEST_NOTICE = 160;

/** @param {string} css */
const all = (css) => openRoots().flatMap(([root]) => selected(root, css));
/** @type {(holder: any, css: string) => Element[]} */
const inside = selected;

/**
 * Without a form, fields belong to the smallest element that holds several of them.
 * @type {(field: any, fields: Element[]) => Element}
 */
function holderOf(field, fields) {
  const declared = field.form ?? field.closest(HOLDER);
  const loose = fields.filter((other) => !other.closest(HOLDER));
  const isWhole = (/** @type {Element} */ above) => {
    const count = loose.filter((other) => above.contains(other)).length;
    const hasButton = inside(above, "button").some((button) => textOf(button));
    return hasButton || (count > 1 && matchesSelector(above, "section, main, aside, nav, body"));
  };
  return declared ?? ancestorsOf(field).find(isWhole) ?? field.parentElement ?? field;
}

/**
 * A dialog often has its buttons beside the form.
 * @param {any} holder
 */
function buttonsOf(holder) {
  const around = holder.closest("dialog, [role=dialog], .modal") ?? holder;
  const tied = all("button[form], input[form]").filter((/** @type {any} */ b) => b.form === holder);
  return [...new Set([...inside(around, BUTTON), ...tied])]
    .filter(
      (button) => isShowing(button) && !matchesSelector(button, "[aria-haspopup], [role=tab]"),
    )
    .map((/** @type {any} */ button) => ({
      selector: uniqueSelector(button),
      boxes: [screenBoxOf(button)],
      caption: button instanceof HTMLInputElement ? button.value : textOf(button),
      submits: button.type === "submit" && button.form === holder,
    }))
    .filter(({ caption, selector }) => caption && selector);
}

/** @param {string} css */
const shownTexts = (css) =>
  all(css)
    .filter((element) => isShowing(element) && screenBoxOf(element)[3] > 2)
    .map((element) => textOf(element) || (element.ariaInvalid === "true" ? "invalid" : ""))
    .filter(Boolean);

export const calls = {
  readForms() {
    const fields = all(FIELD).filter(isOffered).slice(0, MOST_FIELDS);
    return [...Map.groupBy(fields, (field) => holderOf(field, fields))].map(([holder, own]) => ({
      fields: own.map(describe).filter(({ selector }) => selector),
      buttons: buttonsOf(holder),
    }));
  },

  /** @param {string} selector */
  readField: (selector) => all(selector).map(describe)[0] ?? null,

  /**
   * The first text that meets the field's constraints, tried on a copy that the page never sees.
   * @type {(selector: string, texts: string[]) => string | undefined}
   */
  firstValid(selector, texts) {
    const [field] = /** @type {any[]} */ (all(selector));
    if (!field?.validity) return texts[0];
    const copy = document.implementation.createHTMLDocument().importNode(field);
    const most = field.maxLength < 0 ? Infinity : field.maxLength;
    return texts.find((text) => {
      copy.value = text;
      return copy.validity.valid && text.length >= field.minLength && text.length <= most;
    });
  },

  /**
   * The field, or the nearest element around it, whose text has the words and no other field.
   * @type {(selector: string, words: string) => string | null}
   */
  showing(selector, words) {
    for (const element of all(selector).flatMap((field) => [field, ...ancestorsOf(field)])) {
      if (inside(element, FIELD).filter(isOffered).length > 1) break;
      if (textOf(element).includes(words)) return uniqueSelector(element);
    }
    return null;
  },

  /** The options that an open list has scrolled out of sight, if typing would go to its filter. */
  optionsToType() {
    if (!all("input:focus:not([readonly])").length) return [];
    const isOutOfSight = (/** @type {Element} */ option) => {
      const [x, y, width, height] = screenBoxOf(option);
      const hit = document.elementFromPoint(x + width / 2, y + height / 2);
      return !hit?.closest("[role=option]");
    };
    return all("[role=option]").filter(isShowing).filter(isOutOfSight).map(textOf);
  },

  /** @param {string} selector */
  boxesOf: (selector) =>
    all(selector).flatMap((/** @type {any} */ e) => [e, ...(e.labels ?? [])].map(screenBoxOf)),

  /** How far the lowest list or calendar that the screen's edge cuts reaches below it. */
  overhang() {
    const boxes = all(POPUP).filter(isShowing).map(screenBoxOf);
    const cut = boxes.filter(([, y, , height]) => y < innerHeight && height < innerHeight * 0.8);
    return Math.max(0, ...cut.map(([, y, , height]) => y + height - innerHeight));
  },

  readOutcome: () => ({
    url: location.href,
    text: textOf(document.body),
    errors: shownTexts(ERROR),
    notices: shownTexts(NOTICE).filter((words) => words.length <= LONGEST_NOTICE),
  }),
};
