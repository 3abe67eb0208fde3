// Some things only the pixels know. A probe changes the page, and a second screenshot shows
// where that made no difference.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
/** @import { Cover } from "./covers.js" */
/** @import { Visibility } from "./visibility.js" */
import { boundsMeet, boundsOf, within, without } from "../geometry/shapes.js";

const PROBE_COLOUR = "rgb(255, 0, 187)";

export class Probe {
  /** @type {{bounds: Shape, change: Animation, conclude: (unchanged: Shape[]) => void}[]} */
  tests = [];

  /**
   * Start as many tests as lie apart from one another, the topmost first.
   * @param {Visibility} visibility
   */
  constructor(visibility) {
    this.visibility = visibility;
    for (const item of [...visibility.masked].reverse()) this.#findMask(item);
    const wanted = [...visibility.doubts].flatMap(([item, covers]) =>
      item.paints || item.lines.length ? [...covers].filter((c) => c.kind === "probed") : [],
    );
    for (const cover of [...new Set(wanted)].sort((a, b) => b.order - a.order))
      this.#findHoles(cover);
  }

  /** @param {Shape[][]} unchanged for each test */
  finish(unchanged) {
    this.tests.forEach(({ change, conclude }, n) => {
      change.cancel();
      conclude(unchanged[n]);
    });
    for (const item of [...this.visibility.doubts.keys()]) this.visibility.assess(item);
  }

  /**
   * A loud colour behind a picture comes through its holes.
   * @param {Cover} cover
   */
  #findHoles(cover) {
    const { item, bounds } = cover;
    const clip = item.isReplaced && { backgroundClip: "content-box" };
    const change = this.#change(item, bounds, { backgroundColor: PROBE_COLOUR, ...clip });
    if (!change) return;
    /** @param {Shape[]} opaque */
    const conclude = (opaque) => {
      cover.region = within(cover.region, opaque);
      cover.kind = "solid";
    };
    if (item.style.backgroundColor === PROBE_COLOUR) this.tests.push({ bounds, change, conclude });
    else {
      change.cancel(); // the page's own !important colour wins
      cover.kind = "unknown";
    }
  }

  /**
   * Taking a masked element away changes nothing where its mask hides it.
   * @param {Item} owner
   */
  #findMask(owner) {
    const bounds = boundsOf(within(owner.shape, owner.inherited.clip));
    const change = this.#change(owner, bounds, { opacity: "0" });
    if (!change) return;
    /** @param {Shape[]} hidden */
    const conclude = (hidden) => {
      this.visibility.masked.delete(owner);
      for (const item of this.visibility.painted.filter((inner) => owner.contains(inner))) {
        item.inherited.clip = without(item.inherited.clip, hidden);
        item.inherited.flowClip = without(item.inherited.flowClip, hidden);
        this.visibility.assess(item);
      }
    };
    if (owner.style.opacity === "0") this.tests.push({ bounds, change, conclude });
    else change.cancel();
  }

  /** @type {(item: Item, bounds: Shape, style: Keyframe) => Animation | null} */
  #change({ element, pseudo }, bounds, style) {
    if (this.tests.some((test) => boundsMeet(test.bounds, bounds))) return null;
    const options = { duration: 1, fill: /** @type {const} */ ("both"), pseudoElement: pseudo };
    return Element.prototype.animate.call(element, [style, style], options);
  }
}
