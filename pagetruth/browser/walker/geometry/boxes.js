// An element's boxes are worked out in its own untransformed space, and then put on the page.

/** @import { Item } from "../tree/item.js" */
/** @import { Shape } from "./shapes.js" */
import { fourSides, pixelsOf, splitValue } from "../css.js";
import { clientRectsOf, zoomOf } from "../dom.js";
import {
  convex,
  cornersOf,
  hasArea,
  heightOf,
  rectangle,
  rectangleAround,
  widthOf,
} from "./shapes.js";

/** @typedef {"border-box" | "padding-box" | "content-box" | string} BoxName */

/** @param {DOMMatrixReadOnly} matrix */
export const isUpright = (matrix) => Math.abs(matrix.b) + Math.abs(matrix.c) < 1e-4;

/** @type {(points: number[], matrix: DOMMatrixReadOnly) => number[]} */
export function transformed(points, { a, b, c, d, e, f }) {
  return points.map((value, n) =>
    n % 2 ? b * points[n - 1] + d * value + f : a * value + c * points[n + 1] + e,
  );
}

/**
 * A rectangle of a document, as its bounds on the screenshot.
 * @param {number[]} box x, y, width and height
 * @param {number[]} toPage the six numbers of a matrix
 */
export function boundsOnPage([x, y, width, height], [a, b, c, d, e, f]) {
  if (a > 0 && d > 0 && !b && !c) {
    return rectangle(a * x + e, d * y + f, a * (x + width) + e, d * (y + height) + f);
  }
  const corners = cornersOf(rectangle(x, y, x + width, y + height));
  return rectangleAround(transformed(corners, new DOMMatrix([a, b, c, d, e, f])));
}

export class Boxes {
  width = 0;
  height = 0;

  /**
   * @param {Item} item
   * @param {Shape} bounds
   */
  constructor(item, bounds) {
    this.item = item;
    const zoom = zoomOf(item.element);
    const { transform } = item.inherited;
    const [a, b, c, d] = [transform.a, transform.b, transform.c, transform.d].map((n) => n * zoom);
    [this.width, this.height] = isUpright(transform)
      ? [widthOf(bounds) / Math.abs(a) || 0, heightOf(bounds) / Math.abs(d) || 0]
      : this.#untransformedSize();
    // Whatever the transform, the middle of the box is the middle of its bounds.
    const e = (bounds.left + bounds.right - a * this.width - c * this.height) / 2;
    const f = (bounds.top + bounds.bottom - b * this.width - d * this.height) / 2;
    this.toPage = /** @type {DOMMatrixReadOnly} */ ({ a, b, c, d, e, f });
  }

  /** @param {BoxName} name */
  local(name) {
    const [top, right, bottom, left] = this.#insets(name);
    return rectangle(left, top, this.width - right, this.height - bottom);
  }

  /** @param {Shape[]} region in the element's own space */
  onPage(region) {
    return region.filter(hasArea).flatMap((s) => convex(transformed(cornersOf(s), this.toPage)));
  }

  /**
   * A box with the element's rounded corners, on the page.
   * @param {BoxName} name
   */
  rounded(name) {
    const box = this.local(name);
    const radius = this.item.computed["border-radius"];
    return this.onPage(
      radius === "0px" ? [box] : roundedBox(box, radius, this.local("border-box")),
    );
  }

  /** @param {BoxName} name */
  #insets(name) {
    if (name !== "padding-box" && name !== "content-box") return [0, 0, 0, 0];
    const padding = fourSides(name === "content-box" ? this.item.style.padding : "0");
    return fourSides(this.item.computed["border-width"]).map(
      (border, side) => pixelsOf(border, 0) + pixelsOf(padding[side], 0),
    );
  }

  #untransformedSize() {
    const { element, pseudo, style } = this.item;
    if (!pseudo && element instanceof HTMLElement)
      return [element.offsetWidth, element.offsetHeight];
    const [top, right, bottom, left] = this.#insets(style.boxSizing);
    return [pixelsOf(style.width, 0) + left + right, pixelsOf(style.height, 0) + top + bottom];
  }
}

/**
 * @param {Shape} box
 * @param {string} radius as `border-radius` has it
 * @param {Shape} outer the box that the radius is given for
 */
export function roundedBox(box, radius, outer) {
  if (!hasArea(box)) return [];
  const [across, down = across] = splitValue(radius, "/");
  const xs = fourSides(across).map((value) => pixelsOf(value, widthOf(outer)));
  const ys = fourSides(down).map((value) => pixelsOf(value, heightOf(outer)));
  const fit = Math.min(
    1,
    widthOf(outer) / Math.max(xs[0] + xs[1], xs[2] + xs[3]),
    heightOf(outer) / Math.max(ys[0] + ys[3], ys[1] + ys[2]),
  );
  const [corners, outerCorners] = [cornersOf(box), cornersOf(outer)];
  const points = [];
  for (let corner = 0; corner < 4; corner++) {
    const [x, y] = [corners[corner * 2], corners[corner * 2 + 1]];
    const rx = Math.max(0, xs[corner] * fit - Math.abs(x - outerCorners[corner * 2]));
    const ry = Math.max(0, ys[corner] * fit - Math.abs(y - outerCorners[corner * 2 + 1]));
    const middleX = corner % 3 ? x - rx : x + rx;
    const middleY = corner > 1 ? y - ry : y + ry;
    const steps = Math.min(10, Math.ceil(Math.sqrt(Math.max(rx, ry)) * 0.7)) || 1;
    for (let step = 0; step <= steps; step++) {
      const angle = (corner + 2 + step / steps) * (Math.PI / 2);
      points.push(middleX + rx * Math.cos(angle), middleY + ry * Math.sin(angle));
    }
  }
  return convex(points);
}

/**
 * The pieces of a box that is broken across lines or columns. Null if it is in one piece.
 * @param {Item} item
 */
export function fragmentsOf(item) {
  if (item.pseudo || item.inSvg || !isUpright(item.inherited.transform)) return null;
  const rects = clientRectsOf(item.element);
  return rects.length > 1 ? [...rects].map((r) => item.view.fromClient(r)).filter(hasArea) : null;
}
