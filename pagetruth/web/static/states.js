// A page's states as a strip, each with the action that led to it.

import { drawActions } from "./marks.js";
import { call, find, findAll, make } from "./support.js";

/**
 * @typedef {{type: string, point?: number[], delta?: number[]}} Action
 *
 * @typedef {object} Outline
 * @property {{width: number, height: number, file: string}} screenshot
 * @property {{number: number, kind: string, widget: string | null, before: string | null, actions: Action[]}} state
 */

export class StateStrip {
  /** @type {Outline[]} */
  #states = [];
  #path = "";

  /** @type {(path: string, onChoose: (number: number) => void) => Promise<void>} */
  async load(path, onChoose) {
    this.#path = path;
    this.#states = await call("GET", `${path}/states`);
    /** @type {(number: number, caption: string, ...pictures: HTMLElement[]) => HTMLElement} */
    const entry = (number, caption, ...pictures) => {
      const own = { onclick: () => onChoose(number), value: String(number) };
      return make("li", {}, make("button", own, make("span", {}, ...pictures), caption));
    };
    const picture = (/** @type {string} */ at) =>
      make("img", { src: `${at}/thumbnail`, alt: "", loading: "lazy" });
    find("#strip").replaceChildren(
      entry(0, "Whole page", picture(path)),
      ...this.#states.map(({ state }) => {
        const before = state.kind === "scroll" ? null : this.#marked(state, "thumbnail");
        const own = picture(`${path}/states/${state.number}`);
        return entry(
          state.number,
          `${state.number}. ${captionOf(state)}`,
          ...(before ? [before] : []),
          own,
        );
      }),
    );
    find("#strip").hidden = false;
  }

  /** @param {number} number 0 for the page itself */
  mark(number) {
    for (const button of findAll("#strip button"))
      button.ariaCurrent = Number(button.value) === number ? "true" : null;
    const state = this.#states[number - 1]?.state;
    const [figure, before] = [find("#before"), state && this.#marked(state, "screenshot")];
    figure.hidden = !before;
    figure.replaceChildren();
    if (before) figure.append(make("figcaption", {}, `Before: ${captionOf(state)}`), before);
  }

  /**
   * The picture before a state, with its actions drawn on it.
   * @type {(state: Outline["state"], file: string) => HTMLElement | null}
   */
  #marked({ before, actions }, file) {
    const earlier = this.#states.find(({ screenshot }) => screenshot.file.startsWith(`${before}.`));
    if (!earlier) return null;
    const { width, height } = earlier.screenshot;
    const size = Math.max(width, height) / (file === "thumbnail" ? 16 : 50);
    const marks = drawActions(actions, earlier.screenshot, size);
    const src = `${this.#path}/states/${earlier.state.number}/${file}`;
    return make(
      "span",
      { className: "marked" },
      make("img", { src, alt: "", loading: "lazy" }),
      marks,
    );
  }
}

/** @param {Outline["state"]} state */
function captionOf({ widget, actions }) {
  const verbs = [...new Set(actions.map(({ type }) => type))].join(", ");
  const shown = widget?.replace("_", " ");
  return (verbs && shown ? `${verbs} opens ${shown}` : verbs || shown) ?? "first screen";
}
