// A custom element can give its role and state through ElementInternals, which no script can read.
// DevTools can, at the cost of an accessibility tree, so it is asked about likely elements only.

/** @import { Item } from "../tree/item.js" */
import { attributeOf, matchesSelector } from "../dom.js";
import { INTERACTIVE_ROLES, roleOf } from "./roles.js";

/** @typedef {{role: string, name: string, state: Record<string, boolean | string>}} Internals */

const MAX_ASKED = 300;
/** The last two match only a custom element that takes part in forms. */
const OPERABLE = "[tabindex], :enabled, :disabled";
const HOLDS_CHOICES = /^(listbox|menu|menubar|radiogroup|tablist|tree)$/;

/** @param {Item[]} items */
export function mayHaveInternals(items) {
  /** @param {Item} item */
  const isControl = (item) => INTERACTIVE_ROLES.has(roleOf(item) ?? "");
  /** @param {Item} item */
  const isLikely = (item) => {
    const { element, parent } = item;
    if (item.hidden || attributeOf(element, "role") || !matchesSelector(element, ":defined"))
      return false;
    if (parent?.closest((above) => above.tag === "a" || above.tag === "button")) return false;
    if (items.slice(item.index, item.last + 1).some((part) => !part.hidden && isControl(part)))
      return false;
    const holder = parent?.closest((above) => above.tag !== "slot");
    return takesInput(item) || (holder && offersChoices(holder));
  };
  return items.filter((item) => item.tag.includes("-") && isLikely(item)).slice(0, MAX_ASKED);
}

/** @param {Item} item */
function takesInput({ element, hasClickListener, style }) {
  return hasClickListener || matchesSelector(element, OPERABLE) || style.cursor === "pointer";
}

/** @param {Item} item */
function offersChoices(item) {
  return HOLDS_CHOICES.test(roleOf(item) ?? "") || (item.tag.includes("-") && takesInput(item));
}
