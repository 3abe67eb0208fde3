// Whether a picture has holes cannot be read by a script, least of all across origins. So a loud
// colour is put behind it, and a second screenshot shows where that colour comes through.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Cover } from "./covers.js" */
/** @import { Sight } from "./sight.js" */
import { boundsMeet, within } from "../geometry/shapes.js";

const PROBE_COLOUR = "rgb(255, 0, 187)";

export class Probe {
  /** @type {{cover: Cover, tint: Animation}[]} */
  tinted = [];

  /**
   * Tint the pictures that a label depends on: the topmost, and those that lie apart from them.
   * @param {Sight} sight
   */
  constructor(sight) {
    this.sight = sight;
    const wanted = [...sight.doubts].flatMap(([item, covers]) =>
      item.paints || item.lines.length ? [...covers].filter((c) => c.kind === "probed") : [],
    );
    for (const cover of [...new Set(wanted)].sort((a, b) => b.order - a.order)) {
      if (!this.tinted.some((other) => boundsMeet(other.cover.bounds, cover.bounds)))
        this.#tint(cover);
    }
  }

  /** @param {Cover} cover */
  #tint(cover) {
    const { element, pseudo, style, isReplaced } = cover.item;
    const frame = {
      backgroundColor: PROBE_COLOUR,
      ...(isReplaced && { backgroundClip: "content-box" }),
    };
    const options = { duration: 1, fill: /** @type {const} */ ("both"), pseudoElement: pseudo };
    const tint = Element.prototype.animate.call(element, [frame, frame], options);
    if (style.backgroundColor === PROBE_COLOUR) this.tinted.push({ cover, tint });
    else {
      tint.cancel(); // the page's own !important colour wins
      cover.kind = "unknown";
    }
  }

  /** @param {Shape[][]} opaque for each tinted picture, where the tint did not show */
  finish(opaque) {
    this.tinted.forEach(({ cover, tint }, n) => {
      tint.cancel();
      cover.region = within(cover.region, opaque[n]);
      cover.kind = "solid";
    });
    for (const item of [...this.sight.doubts.keys()]) this.sight.look(item);
  }
}
