// Lines of text, from the boxes that the browser laid the text out in.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
import { alphaOf, pixelsOf } from "../css.js";
import { isUpright } from "../geometry/boxes.js";
import { boundsOf, hasArea, heightOf, widthOf } from "../geometry/shapes.js";
import { collapsed } from "../strings.js";
import { Run } from "../tree/item.js";

/** @typedef {Run["boxes"][number] & {node: Text | null}} Piece */

/**
 * @typedef {object} Line
 * @property {Shape} bounds
 * @property {number} order
 * @property {Piece[]} pieces
 * @property {Shape | null} seen the bounds of its visible part
 */

const BLANK = /^[\s\p{Cf}]*$/u;
/** This much of the top or the bottom of a line holds next to nothing of its letters. */
const MARGIN_SHARE = 0.2;
const SMALLEST_SIDE = 1.5;

/** @type {(a: number, b: number) => boolean} */
const isNear = (a, b) => Math.abs(a - b) <= 1;

/** @param {Item} item */
export function linesOf(item) {
  /** @type {Line[]} */
  const lines = [];
  for (const run of item.content) {
    if (!(run instanceof Run)) continue;
    for (const box of run.boxes) {
      if (!hasArea(box.bounds)) continue;
      const piece = { ...box, node: run.node };
      const last = lines.at(-1);
      if (last && continues(last.bounds, box.bounds, item)) {
        last.bounds = boundsOf([last.bounds, box.bounds]);
        last.pieces.push(piece);
      } else lines.push({ bounds: box.bounds, order: run.order, pieces: [piece], seen: null });
    }
  }
  return lines.filter((line) => line.pieces.some((piece) => !BLANK.test(piece.text)));
}

/** @type {(a: Shape, b: Shape, item: Item) => boolean} */
function continues(a, b, item) {
  if (isNear(a.top, b.top) && isNear(a.bottom, b.bottom)) {
    return b.left <= a.right + 1 && a.left <= b.right + 1 && !runsDownwards(item);
  }
  return (
    isNear(a.left, b.left) &&
    isNear(a.right, b.right) &&
    isNear(a.bottom, b.top) &&
    runsDownwards(item)
  );
}

/** @param {Item} item */
function runsDownwards(item) {
  const { a, b } = item.inherited.transform;
  return (item.style.writingMode !== "horizontal-tb") !== Math.abs(b) > Math.abs(a);
}

/** @type {(line: Line, seen: Shape) => boolean} */
export function isSliver({ bounds }, seen) {
  return (
    Math.min(widthOf(seen), heightOf(seen)) < SMALLEST_SIDE ||
    (widthOf(bounds) > heightOf(bounds) && heightOf(seen) < heightOf(bounds) * MARGIN_SHARE)
  );
}

/**
 * The colour of an item's letters: "none", or null if it is not one plain colour.
 * @param {Item} item
 */
export function inkOf(item) {
  const { style, inherited } = item;
  if (item.inSvg || style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px")
    return null;
  const fill = style.webkitTextFillColor;
  const alpha = alphaOf(fill);
  if (alpha < 0.02) {
    return item.closest((above) => above.style.backgroundClip.includes("text")) ? null : "none";
  }
  return alpha === 1 && inherited.opacity === 1 && !inherited.recoloured ? fill : null;
}

/**
 * The characters in the visible part of a line.
 * @type {(line: Line, seen: Shape, item: Item) => string}
 */
export function visibleTextOf({ bounds, pieces: painted }, seen, item) {
  // Where a line mixes directions, its pieces come from left to right and not as they are read.
  const pieces = (
    painted.length > 1 ? [...Map.groupBy(painted, ({ node }) => node).values()] : [painted]
  ).flatMap((own) => own.sort((a, b) => a.start - b.start));
  if (
    widthOf(bounds) - widthOf(seen) < 2 ||
    !isUpright(item.inherited.transform) ||
    runsDownwards(item)
  ) {
    return collapsed(pieces.map((piece) => piece.text).join(""));
  }
  const block = item.closest((above) => above.bounds && !above.isInline);
  const hasEllipsis = block?.style.textOverflow === "ellipsis" && bounds.right > seen.right;
  const right = seen.right - (hasEllipsis ? pixelsOf(item.computed["font-size"], 0) * 1.25 : 0);
  const text = pieces.map((piece) => textBetween(piece, seen.left, right, item)).join("");
  return collapsed(text) + (hasEllipsis ? "…" : "");
}

/** @type {(piece: Piece, left: number, right: number, item: Item) => string} */
function textBetween({ bounds, text, start, node }, left, right, item) {
  if (bounds.left >= left && bounds.right <= right) return text;
  const range = new Range();
  /** @param {number} n */
  const middleOf = (n) => {
    if (!node) return bounds.left + (widthOf(bounds) * (n + 0.5)) / text.length;
    range.setStart(node, Math.min(start + n, node.length));
    range.setEnd(node, Math.min(start + n + 1, node.length));
    const character = item.view.fromClient(range.getClientRects()[0] ?? new DOMRect());
    return (character.left + character.right) / 2;
  };
  const direction = middleOf(0) <= middleOf(text.length - 1) ? 1 : -1;
  /** @param {number} x */
  const charactersBefore = (x) => {
    let [low, high] = [0, text.length];
    while (low < high) {
      const n = (low + high) >> 1;
      if (middleOf(n) * direction < x * direction) low = n + 1;
      else high = n;
    }
    return low;
  };
  return text.substring(charactersBefore(left), charactersBefore(right));
}
