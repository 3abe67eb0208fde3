// Where to press so that what an action has opened goes away again.

import { attributeOf, clientRectOf, matchesSelector, selfAndAbove } from "../dom.js";
import { namesOf } from "../overlays/layers.js";
import { CLOSER_NAME, CLOSES } from "../overlays/popup-words.js";
import { folded } from "../overlays/words.js";
import { elementsAt, screenShareOf } from "../settle/screen.js";
import { isUnfitToPress, mayHarm } from "./harm.js";
import { numberOf } from "./nodes.js";
import { placeOf } from "./openers.js";

/** @import { Survey } from "../survey.js" */

const CORNERS = [0.02, 0.98].flatMap((x) => [0.97, 0.5].map((y) => [x, y]));

/**
 * The topmost button for closing. Crosses further down may take rows off a list.
 * @param {Survey} survey
 */
export function findClosers(survey) {
  const closers = survey.items.filter(({ control, element }) => {
    if (!control?.click || isUnfitToPress(element) || mayHarm(element, control.name)) return false;
    if (/^[^#j]/.test(attributeOf(element, "href") ?? "")) return false;
    const names = `${namesOf(element)} ${element.getAttributeNames()}`;
    return CLOSES.test(folded(control.name)) || CLOSER_NAME.test(names);
  });
  return closers
    .sort((a, b) => clientRectOf(a.element).top - clientRectOf(b.element).top)
    .map((item) => ({ node: numberOf(item.element), ...placeOf(item) }));
}

/** A point on a backdrop or on the bare page, where a click can only dismiss. */
export function emptySpot() {
  return CORNERS.map(([x, y]) => [x * innerWidth, y * innerHeight]).find(([x, y]) => {
    const [hit] = elementsAt(x, y);
    if (!hit || screenShareOf(hit) < 0.3 || matchesSelector(hit, "iframe, canvas")) return false;
    return !selfAndAbove(hit).some((e) => matchesSelector(e, "a, button, label, [role=button]"));
  });
}
