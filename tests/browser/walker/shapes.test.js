import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, seeded, sidesOf, walker } from "./support.js";

const { areaOf, boundsOf, convex, holdsPoint, intersection, rectangle, slicesOf, within, without } =
  await walker("geometry/shapes.js");
const { Grid } = await walker("geometry/grid.js");

const SQUARE = rectangle(0, 0, 100, 100);
const DIAMOND = [50, 0, 100, 50, 50, 100, 0, 50];

test("rectangles meet in a rectangle", () => {
  const [common] = intersection(SQUARE, rectangle(60, 70, 200, 200));
  assert.deepEqual(common, rectangle(60, 70, 100, 100));
});

test("rectangles that only touch do not meet", () => {
  assert.deepEqual(intersection(SQUARE, rectangle(100, 0, 200, 100)), []);
});

test("an outline has the same area whichever way it runs", () => {
  assert.equal(areaOf(convex(DIAMOND)), 5000);
  assert.equal(areaOf(convex([0, 50, 50, 100, 100, 50, 50, 0])), 5000);
});

test("an upright outline becomes a plain rectangle", () => {
  assert.deepEqual(convex([0, 0, 100, 0, 100, 100, 0, 100]), [SQUARE]);
});

test("a line has no region", () => {
  assert.deepEqual(convex([0, 0, 50, 50, 100, 100]), []);
});

test("a clip narrows the bounds to what is left of a turned shape", () => {
  const tip = within(convex(DIAMOND), [rectangle(0, 0, 100, 20)]);
  assert.deepEqual(sidesOf(boundsOf(tip)), [30, 0, 70, 20]);
});

test("a cover in the middle takes area but leaves the bounds", () => {
  const frame = without([SQUARE], [rectangle(10, 10, 90, 90)]);
  assert.equal(areaOf(frame), 3600);
  assert.deepEqual(sidesOf(boundsOf(frame)), [0, 0, 100, 100]);
});

test("two covers together hide what neither hides alone", () => {
  assert.deepEqual(without([SQUARE], [rectangle(0, 0, 60, 100), rectangle(50, 0, 100, 100)]), []);
});

test("a point belongs to a shape's top left edges and not to its corners' gaps", () => {
  assert.equal(holdsPoint(SQUARE, 0, 0), true);
  assert.equal(holdsPoint(SQUARE, 100, 50), false);
  assert.equal(holdsPoint(convex(DIAMOND)[0], 10, 10), false);
});

test("a concave outline is sliced without its notch", () => {
  assert.equal(areaOf(slicesOf([0, 0, 50, 0, 50, 50, 100, 50, 100, 100, 0, 100], false)), 7500);
});

test("the fill rule decides whether a loop within a loop is a hole", () => {
  const loops = [0, 0, 90, 0, 90, 90, 0, 90, 0, 0, 30, 30, 60, 30, 60, 60, 30, 60, 30, 30];
  assertNear(areaOf(slicesOf(loops, true)), 7200);
  assertNear(areaOf(slicesOf(loops, false)), 8100);
});

test("any shape splits into what a cover hides and what it leaves", () => {
  const random = seeded(7);
  const triangle = () => convex(Array.from({ length: 6 }, () => random() * 200));
  for (let round = 0; round < 300; round++) {
    const [shape, cover] = [triangle(), triangle()];
    const left = without(shape, cover);
    assertNear(areaOf(within(shape, cover)) + areaOf(left), areaOf(shape), 3);
    assertNear(areaOf(within(left, cover)), 0, 1);
  }
});

test("the grid finds what lies near, once, and nothing far away", () => {
  const grid = new Grid();
  grid.add("wide", rectangle(0, 0, 1000, 50));
  grid.add("far", rectangle(0, 5000, 50, 5050));
  const found = grid.near(rectangle(90, 0, 400, 10), () => true);
  assert.deepEqual(found, ["wide"]);
});
