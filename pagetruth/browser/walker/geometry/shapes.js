// A region is a list of convex shapes that do not overlap. Nearly all are upright rectangles,
// which have no points and take the short way through each function.

/**
 * @typedef {object} Shape
 * @property {number} left
 * @property {number} top
 * @property {number} right
 * @property {number} bottom
 * @property {number[] | null} points x and y of each corner, clockwise
 */
/** @typedef {Omit<Shape, "points">} Edges */

const EPSILON = 0.01;

/** @type {(left: number, top: number, right: number, bottom: number) => Shape} */
export const rectangle = (left, top, right, bottom) => ({ left, top, right, bottom, points: null });
/** @param {Shape} shape */
export const widthOf = (shape) => shape.right - shape.left;
/** @param {Shape} shape */
export const heightOf = (shape) => shape.bottom - shape.top;
/** @param {Shape} shape */
export const hasArea = (shape) => widthOf(shape) > EPSILON && heightOf(shape) > EPSILON;

/** @param {Shape} shape */
export function cornersOf({ left, top, right, bottom, points }) {
  return points ?? [left, top, right, top, right, bottom, left, bottom];
}

/** @param {number[]} points */
function signedArea(points) {
  let sum = 0;
  for (let n = 0, last = points.length - 2; n < points.length; last = n, n += 2) {
    sum += points[last] * points[n + 1] - points[n] * points[last + 1];
  }
  return sum / 2;
}

/** @param {number[]} points */
export function rectangleAround(points) {
  const shape = rectangle(Infinity, Infinity, -Infinity, -Infinity);
  for (let n = 0; n < points.length; n += 2) {
    shape.left = Math.min(shape.left, points[n]);
    shape.right = Math.max(shape.right, points[n]);
    shape.top = Math.min(shape.top, points[n + 1]);
    shape.bottom = Math.max(shape.bottom, points[n + 1]);
  }
  return shape;
}

/**
 * The region inside a convex outline that runs either way round.
 * @param {number[]} points
 * @returns {Shape[]}
 */
export function convex(points) {
  const area = signedArea(points);
  if (!(Math.abs(area) > EPSILON)) return [];
  const shape = rectangleAround(points);
  if (widthOf(shape) * heightOf(shape) - Math.abs(area) > 0.1) {
    const last = points.length - 2;
    shape.points = area > 0 ? points : points.map((_, n) => points[last - n + (n % 2) * 2]);
  }
  return [shape];
}

/**
 * The part of an outline on one side (1 is inside, -1 outside) of the edge that ends at `edges[n]`.
 * @param {number[]} points
 * @param {number[]} edges
 * @param {number} n
 * @param {number} side
 */
function halfOf(points, edges, n, side) {
  const from = (n || edges.length) - 2;
  const dx = edges[n] - edges[from];
  const dy = edges[n + 1] - edges[from + 1];
  if (Math.abs(dx) + Math.abs(dy) < EPSILON) return side > 0 ? points : [];
  /** @param {number} k */
  const depth = (k) => side * (dx * (points[k + 1] - edges[n + 1]) - dy * (points[k] - edges[n]));
  const kept = [];
  for (let k = 0, last = points.length - 2; k < points.length; last = k, k += 2) {
    const before = depth(last);
    const here = depth(k);
    if (before * here < 0) {
      const t = before / (before - here);
      kept.push(points[last] + t * (points[k] - points[last]));
      kept.push(points[last + 1] + t * (points[k + 1] - points[last + 1]));
    }
    if (here >= 0) kept.push(points[k], points[k + 1]);
  }
  return kept;
}

/** @type {(a: Shape, b: Shape) => boolean} */
export const boundsMeet = (a, b) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > EPSILON &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > EPSILON;

/** @type {(a: Edges, b: Edges) => Shape} */
export const commonBounds = (a, b) =>
  rectangle(
    Math.max(a.left, b.left),
    Math.max(a.top, b.top),
    Math.min(a.right, b.right),
    Math.min(a.bottom, b.bottom),
  );

/** @type {(a: Shape, b: Shape) => Shape[]} */
export function intersection(a, b) {
  if (!boundsMeet(a, b)) return [];
  if (!a.points && !b.points) return [commonBounds(a, b)];
  const edges = cornersOf(b);
  let points = cornersOf(a);
  for (let n = 0; n < edges.length; n += 2) points = halfOf(points, edges, n, 1);
  return convex(points);
}

/** @type {(a: Shape, b: Shape) => Shape[]} */
function difference(a, b) {
  if (!boundsMeet(a, b)) return [a];
  // Cutting along the bounds first keeps the large pieces rectangular.
  const hole = commonBounds(a, b);
  const pieces = [
    rectangle(a.left, a.top, a.right, hole.top),
    rectangle(a.left, hole.bottom, a.right, a.bottom),
    rectangle(a.left, hole.top, hole.left, hole.bottom),
    rectangle(hole.right, hole.top, a.right, hole.bottom),
  ].flatMap((side) => intersection(a, side));
  if (!b.points) return pieces;
  for (const inner of intersection(a, hole)) {
    let points = cornersOf(inner);
    for (let n = 0; n < b.points.length && points.length; n += 2) {
      pieces.push(...convex(halfOf(points, b.points, n, -1)));
      points = halfOf(points, b.points, n, 1);
    }
  }
  return pieces;
}

/** @type {(region: Shape[], clip: Shape[]) => Shape[]} */
export function within(region, clip) {
  if (region.length === 1 && clip.length === 1) return intersection(region[0], clip[0]);
  return region.flatMap((a) => clip.flatMap((b) => intersection(a, b)));
}

/** @type {(region: Shape[], holes: Shape[]) => Shape[]} */
export function without(region, holes) {
  return holes.reduce((left, hole) => left.flatMap((a) => difference(a, hole)), region);
}

/** @param {Shape[]} region */
export function areaOf(region) {
  let area = 0;
  for (const shape of region) {
    area += shape.points ? signedArea(shape.points) : widthOf(shape) * heightOf(shape);
  }
  return area;
}

/** @param {Shape[]} region */
export function boundsOf(region) {
  if (region.length === 1 && !region[0].points) return region[0];
  return rectangleAround(region.flatMap((s) => [s.left, s.top, s.right, s.bottom]));
}

/** @type {(shape: Shape, x: number, y: number) => boolean} */
export function holdsPoint(shape, x, y) {
  if (x < shape.left || x >= shape.right || y < shape.top || y >= shape.bottom) return false;
  const points = shape.points ?? [];
  for (let n = 0, last = points.length - 2; n < points.length; last = n, n += 2) {
    const dx = points[n] - points[last];
    const dy = points[n + 1] - points[last + 1];
    if (dx * (y - points[n + 1]) - dy * (x - points[n]) < 0) return false;
  }
  return true;
}

/**
 * The region inside any outline, as horizontal slices.
 * @param {number[]} points
 * @param {boolean} evenOdd
 */
export function slicesOf(points, evenOdd) {
  const levels = [...new Set(points.filter((_, n) => n % 2))].sort((a, b) => a - b);
  return levels.slice(1).flatMap((bottom, level) => {
    const top = levels[level];
    /** @type {{high: number, low: number, direction: number}[]} */
    const crossings = [];
    for (let n = 0, last = points.length - 2; n < points.length; last = n, n += 2) {
      const [x1, y1, x2, y2] = [points[last], points[last + 1], points[n], points[n + 1]];
      if (Math.min(y1, y2) > top || Math.max(y1, y2) < bottom) continue;
      const [high, low] = [top, bottom].map((y) => x1 + ((x2 - x1) * (y - y1)) / (y2 - y1));
      crossings.push({ high, low, direction: Math.sign(y2 - y1) });
    }
    crossings.sort((a, b) => a.high + a.low - b.high - b.low);
    let winding = 0;
    return crossings.slice(0, -1).flatMap((from, n) => {
      winding += from.direction;
      const to = crossings[n + 1];
      const inside = evenOdd ? n % 2 === 0 : winding !== 0;
      return inside ? convex([from.high, top, to.high, top, to.low, bottom, from.low, bottom]) : [];
    });
  });
}
