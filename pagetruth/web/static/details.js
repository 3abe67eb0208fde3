// The facts about one element.

import { find, make, WORDS } from "./support.js";

/**
 * @typedef {object} Labelled
 * @property {number} id
 * @property {number | null} parent
 * @property {string} tag
 * @property {Record<string, string>} attributes
 * @property {string | null} category
 * @property {number[] | null} box
 * @property {number[] | null} visible_box
 * @property {number} visible_fraction
 * @property {string | null} hidden
 * @property {string | null} uncertain
 * @property {string} text
 * @property {number[][]} lines
 * @property {string} [role]
 * @property {string} [name]
 * @property {object} [state]
 * @property {number[]} [click]
 * @property {Record<string, string>} style
 */

/** @type {(element: Labelled | undefined, isPinned: boolean) => void} */
export function showDetails(element, isPinned) {
  const panel = find("#details");
  panel.hidden = !element;
  panel.classList.toggle("pinned", isPinned);
  const facts = Object.entries(element ? factsOf(element) : {});
  find("#details dl").replaceChildren(
    ...facts.flatMap(([name, value]) =>
      value ? [make("dt", {}, name), make("dd", {}, value.slice(0, isPinned ? 2000 : 200))] : [],
    ),
  );
}

/** @param {Labelled} element */
function factsOf({ style, state, ...element }) {
  const attributes = Object.entries(element.attributes).map(([name, v]) => `${name}="${v}"`);
  return {
    Element: element.category ? `${element.tag} (${element.category})` : element.tag,
    Text: element.text,
    Control: element.role && `${element.role} “${element.name}”`,
    State: state && Object.keys(state).length ? JSON.stringify(state) : "",
    Seen: element.hidden
      ? `No. ${WORDS.hidden[element.hidden]}`
      : `${Math.round(element.visible_fraction * 100)}%`,
    Uncertain: element.uncertain && WORDS.doubts[element.uncertain],
    Box: (element.visible_box ?? element.box)?.join(", "),
    Click: element.click?.join(", "),
    Font: `${style["font-size"]} ${style["font-weight"]} ${style["font-family"]}`,
    Colours: `${style.color} on ${style["background-color"]}`,
    Attributes: attributes.join(" "),
  };
}
