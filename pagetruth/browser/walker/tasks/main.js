// The calls for making a trajectory and for checking its end. See records/trajectories.py.

/** @import { Known } from "./finding.js" */
import { attributeOf, isRendered, localNameOf, openRoots, selected } from "../dom.js";
import { findKnown, screenBoxOf } from "./finding.js";
import { allLinks, offerOf, riskOf, shownControls } from "./offers.js";
import { uniqueSelector } from "./selectors.js";
import { turnDown, turnTowards, wayPast } from "./way.js";

/** @typedef {{type: string, value: string | boolean, selector?: string, attribute?: string}} Condition */

/** @param {string} selector */
const firstOf = (selector) => openRoots().flatMap(([root]) => selected(root, selector))[0] ?? null;

/** @param {HTMLElement} element */
// biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count
const shownWordsOf = (element) => element.innerText.replace(/\s+/g, " ");

/** @param {Condition} condition */
function conditionHolds({ type, value, selector = "body", attribute = "" }) {
  if (type === "url") return location.href === value;
  /** @type {any} */
  const element = firstOf(selector);
  if (!element) return false;
  if (type === "text") return isRendered(element) && shownWordsOf(element).includes(`${value}`);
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
    const { closer, isBarred } = wayPast(element);
    const turn = element ? turnTowards(element) : turnDown();
    return {
      tag: element && localNameOf(element),
      box: element && screenBoxOf(element),
      closer: closer ? screenBoxOf(closer) : null,
      turn: isBarred ? null : turn,
    };
  },

  /** @param {[Known, string][]} controls each with its name */
  risksOf: (controls) =>
    controls.map(([known, name]) => {
      const element = findKnown(known);
      return element && riskOf(element, name);
    }),

  /** @param {[Known, string][]} controls */
  offersOf(controls) {
    const shown = shownControls();
    return controls.map(([known, name]) => {
      const element = findKnown(known);
      return element && offerOf(element, name, shown);
    });
  },

  allLinks,
  pageText: () => shownWordsOf(document.body),
};
