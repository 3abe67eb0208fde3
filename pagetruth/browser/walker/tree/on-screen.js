// A walk of one screen leaves out what lies elsewhere, which is most of a page.

/** @import { Snapshot } from "./build.js" */
/** @import { View } from "./view.js" */
import { attributeOf, selfAndAbove } from "../dom.js";
import { boundsMeet } from "../geometry/shapes.js";

const NAMED_BY_CONTENT = `a, button, label, select, summary, svg, [role=button], [role=link], [role=tab],
  [role^=menuitem], [role=option]`;

/**
 * @type {(snapshot: Snapshot, view: View) => (element: Element, n: number) => boolean}
 * whether the element that is number `n` of the snapshot is on the screen, or may name what is
 */
export function screenFilter({ layoutNodes, layoutBounds, parents }, view) {
  const reaching = new Set();
  layoutNodes.forEach((node, layout) => {
    if (reaching.has(node) || !boundsMeet(view.fromDocument(layoutBounds[layout]), view.page))
      return;
    for (let n = node; n >= 0 && !reaching.has(n); n = parents[n]) reaching.add(n);
  });
  const referring = [...document.querySelectorAll("[aria-labelledby]")];
  const ids = referring.flatMap((e) => attributeOf(e, "aria-labelledby")?.split(/\s+/) ?? []);
  const labels = new Set([
    ...document.querySelectorAll(
      "label[for], [type=checkbox], [type=radio], [type=file], map, area",
    ),
    ...ids.flatMap((id) => document.getElementById(id) ?? []),
  ]);
  const aboveLabels = new Set([...labels].flatMap((label) => selfAndAbove(label)));
  return (element, n) =>
    reaching.has(n) ||
    aboveLabels.has(element) ||
    element === document.body ||
    (element.parentElement !== null &&
      (labels.has(element.parentElement) ||
        Element.prototype.closest.call(element.parentElement, NAMED_BY_CONTENT) !== null));
}
