// The calls for making a trajectory and for checking its end. See records/trajectories.py.

/** @import { Known } from "./finding.js" */
import { allElements, attributeOf, isRendered, localNameOf, openRoots, selected } from "../dom.js";
import { isUnfitToPress, mayHarm } from "../states/harm.js";
import { findKnown, screenBoxOf } from "./finding.js";
import { uniqueSelector } from "./selectors.js";
import { turnDown, turnTowards, wayPast } from "./way.js";

/** @typedef {{type: string, value: string | boolean, selector?: string, attribute?: string}} Condition */

/** @param {string} selector */
const firstOf = (selector) => openRoots().flatMap(([root]) => selected(root, selector))[0] ?? null;

/** @param {Condition} condition */
function conditionHolds({ type, value, selector = "body", attribute = "" }) {
  if (type === "url") return location.href === value;
  /** @type {any} */
  const element = firstOf(selector);
  if (!element) return false;
  if (type === "text") {
    // biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count
    return isRendered(element) && element.innerText.replace(/\s+/g, " ").includes(value);
  }
  return (type === "attribute" ? attributeOf(element, attribute) : element[type]) === value;
}

export const calls = {
  /** @param {Condition[]} conditions */
  whichHold: (conditions) => conditions.map(conditionHolds),

  /** @param {Known} known */
  selectorOf(known) {
    const element = findKnown(known);
    return element && uniqueSelector(element);
  },

  /** @param {Known | string | null} known or a selector; or null, for whatever lies further down */
  wayTo(known) {
    const element = typeof known === "string" ? firstOf(known) : known && findKnown(known);
    const closer = wayPast(element);
    return {
      tag: element && localNameOf(element),
      box: element && screenBoxOf(element),
      closer: closer ? screenBoxOf(closer) : null,
      turn: element ? turnTowards(element) : turnDown(),
    };
  },

  /** @param {[Known, string][]} controls each with its name */
  risksOf(controls) {
    const elements = allElements();
    return controls.map(([known, name]) => {
      const element = findKnown(known, elements);
      if (!element || mayHarm(element, name)) return "harm";
      return isUnfitToPress(element) ? "value" : "none";
    });
  },
};
