// Whether the conditions of a trajectory's check hold. See records/trajectories.py.

import { attributeOf, openRoots, selected } from "../dom.js";

/** @typedef {{type: string, value: string | boolean, selector?: string, attribute?: string}} Condition */

/** @param {Condition} condition */
function conditionHolds({ type, value, selector = "body", attribute = "" }) {
  if (type === "url") return location.href === value;
  /** @type {any} */
  const element = openRoots().flatMap(([root]) => selected(root, selector))[0];
  if (!element) return false;
  if (type === "text") return element.innerText.replace(/\s+/g, " ").includes(value);
  return (type === "attribute" ? attributeOf(element, attribute) : element[type]) === value;
}

export const calls = {
  /** @param {Condition[]} conditions */
  allHold: (conditions) => conditions.every(conditionHolds),
};
