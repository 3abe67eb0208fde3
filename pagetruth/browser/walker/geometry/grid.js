/** @import { Shape } from "./shapes.js" */

const CELL = 96;
const COLUMNS = 128;

/**
 * Finds what lies near a place, so that no element is compared with all the others.
 * @template Item
 */
export class Grid {
  /** @type {Map<number, Item[]>} */
  #cells = new Map();

  /** @type {(item: Item, bounds: Shape) => void} */
  add(item, bounds) {
    for (const key of cellKeys(bounds)) {
      const cell = this.#cells.get(key);
      if (cell) cell.push(item);
      else this.#cells.set(key, [item]);
    }
  }

  /** @type {(bounds: Shape, test: (item: Item) => boolean) => Item[]} */
  near(bounds, test) {
    const found = new Set();
    for (const key of cellKeys(bounds)) {
      for (const item of this.#cells.get(key) ?? []) if (test(item)) found.add(item);
    }
    return [...found];
  }
}

/** @param {Shape} bounds inside the screenshot */
function cellKeys({ left, top, right, bottom }) {
  const keys = [];
  for (let row = Math.floor(top / CELL); row * CELL <= bottom; row++) {
    for (let column = Math.floor(left / CELL); column * CELL <= right; column++) {
      keys.push(row * COLUMNS + column);
    }
  }
  return keys;
}
