// What an input is about to press, by which the network gate decides what may go out after it.

import { attributeOf, matchesSelector, selected, selfAndAbove } from "../dom.js";
import { declaresOpening } from "../states/declared.js";
import { mayHarm } from "../states/harm.js";

const CONTROLS = `a, button, input, select, textarea, summary, label, [onclick], [aria-haspopup],
  [aria-expanded], [role=button], [role=link], [role=tab], [role=option], [role^=menuitem]`;
const FIELDS = `select, textarea, [role=combobox],
  input:not([type=button], [type=submit], [type=image], [type=reset])`;

/** @param {number[] | null} point without one, the focus counts */
function innermost(point) {
  /** @param {DocumentOrShadowRoot} root */
  const within = (root) => (point ? root.elementFromPoint(point[0], point[1]) : root.activeElement);
  let element = within(document);
  while (element?.shadowRoot) {
    const inner = within(element.shadowRoot);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/** @param {Element} control */
function linkOf(control) {
  const href = attributeOf(control, "href") ?? "";
  const isLink = control instanceof HTMLAnchorElement && /^https?:/.test(control.href);
  return isLink && /^([^#]|#!?\/)/.test(href) && !href.endsWith("#") ? control.href : "";
}

export const calls = {
  /** @param {number[] | null} point of a click, or null for the Enter key */
  pressed(point) {
    const target = innermost(point);
    /** @type {any} */
    const control = target && selfAndAbove(target).find((e) => matchesSelector(e, CONTROLS));
    if (!control) return { name: "", link: "", opens: false, acts: false, sendsPassword: false };
    const isField = matchesSelector(control, FIELDS);
    // biome-ignore lint/performance/useDomNodeTextContent: a closed menu's words do not count
    const text = isField ? "" : attributeOf(control, "aria-label") || control.innerText;
    const name = (text || (isField ? "" : control.value) || "").toString().trim();
    const link = linkOf(control);
    const submits = control.form && (/^(submit|image)$/.test(control.type) || (isField && !point));
    const opens = declaresOpening(control, name);
    const acts = Boolean(submits) || (!(link || isField) && mayHarm(control, name));
    const passwords = selected(control.form ?? document, "input[type=password]");
    const sendsPassword = acts && passwords.some((/** @type {any} */ field) => field.value);
    return { name, link, opens, acts, sendsPassword };
  },
};
