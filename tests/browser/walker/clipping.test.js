import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, sidesOf, walker } from "./support.js";

const { Boxes, boundsOnPage, roundedBox } = await walker("geometry/boxes.js");
const { clipPathRegion, clipRectRegion } = await walker("geometry/clip-path.js");
const { areaOf, boundsOf, rectangle } = await walker("geometry/shapes.js");

/** 200 by 100 at (10, 20), with a border of 5 and a padding of 10. */
function boxes(scale = 1) {
  const item = {
    element: document.createElement("div"),
    inherited: { transform: { a: scale, b: 0, c: 0, d: scale } },
    computed: { "border-radius": "0px", "border-width": "5px" },
    style: { padding: "10px" },
  };
  return new Boxes(item, rectangle(10, 20, 10 + 200 * scale, 20 + 100 * scale));
}

for (const [value, sides] of Object.entries({
  "inset(10px 20px)": [30, 30, 190, 110],
  "inset(10% 50% 0px 0px)": [10, 30, 110, 120],
  "inset(0px) content-box": [25, 35, 195, 105],
  "padding-box": [15, 25, 205, 115],
  "circle()": [60, 20, 160, 120],
  "circle(20px at 0% 0%)": [-10, 0, 30, 40],
  "circle(farthest-side)": [10, -30, 210, 170],
  "ellipse(25% 10px at 50% 50%)": [60, 60, 160, 80],
  "polygon(50% 0%, 100% 100%, 25% 100%)": [60, 20, 210, 120],
})) {
  test(`clip-path: ${value}`, () => {
    assert.deepEqual(sidesOf(boundsOf(clipPathRegion(value, boxes()))), sides);
  });
}

test("an inset that meets itself leaves nothing, as on text for screen readers", () => {
  assert.deepEqual(clipPathRegion("inset(50%)", boxes()), []);
});

test("a clip that only the browser can work out is not guessed", () => {
  assert.equal(clipPathRegion('url("#wave")', boxes()), null);
});

test("a clip's lengths grow with the element's transform", () => {
  assert.deepEqual(sidesOf(boundsOf(clipPathRegion("inset(10px)", boxes(2)))), [30, 40, 390, 200]);
});

test("clip: rect() measures from the top left, and auto is the box's edge", () => {
  const region = clipRectRegion("rect(10px, auto, 40px, 50px)", boxes());
  assert.deepEqual(sidesOf(boundsOf(region)), [60, 30, 210, 60]);
  assert.deepEqual(clipRectRegion("rect(0px, 0px, 0px, 0px)", boxes()), []);
});

test("radii that do not fit shrink alike, so a pill keeps its straight sides", () => {
  const box = rectangle(0, 0, 200, 100);
  assertNear(areaOf(roundedBox(box, "9999px", box)), 100 * 100 + Math.PI * 50 ** 2, 200);
});

test("a border as wide as the radius leaves the inner corners square", () => {
  const inner = rectangle(8, 8, 92, 92);
  assert.deepEqual(roundedBox(inner, "8px", rectangle(0, 0, 100, 100)), [inner]);
});

test("a frame's box is scaled and moved onto the page", () => {
  assert.deepEqual(
    sidesOf(boundsOnPage([10, 10, 20, 5], [2, 0, 0, 2, 100, 0])),
    [120, 20, 160, 30],
  );
});
