import assert from "node:assert/strict";
import { test } from "node:test";
import { walker } from "./support.js";

const { alphaOf, filterAmount, fourSides, pixelsOf, splitValue } = await walker("css.js");
const { collapsed, withoutCredentials } = await walker("strings.js");

test("a value is not split inside brackets or quotes", () => {
  const parts = splitValue('url("a,\\"b"), rgb(1, 2, 3), none', ",");
  assert.deepEqual(parts, ['url("a,\\"b")', "rgb(1, 2, 3)", "none"]);
});

test("a shorthand gives all four sides", () => {
  assert.deepEqual(fourSides("1px 2px 3px"), ["1px", "2px", "3px", "2px"]);
});

test("a length is in pixels, and a keyword is none", () => {
  assert.equal(pixelsOf("25%", 200), 50);
  assert.equal(pixelsOf("auto", 200), 0);
});

for (const [colour, alpha] of Object.entries({
  "rgb(0, 0, 0)": 1,
  "rgba(0, 0, 0, 0.5)": 0.5,
  "oklch(0.7 0.1 200)": 1,
  "color(srgb 1 0 0 / 1e-2)": 0.01,
})) {
  test(`the alpha of ${colour}`, () => assert.equal(alphaOf(colour), alpha));
}

test("a filter's amount is found among others", () => {
  assert.equal(filterAmount("grayscale(1) blur(3.5px)", "blur"), 3.5);
  assert.equal(filterAmount("none", "blur"), null);
});

test("white space collapses, but a no-break space stays", () => {
  assert.equal(collapsed(" a\n\t b\u00a0c "), "a b\u00a0c");
});

test("a password leaves a URL, and an e-mail address stays", () => {
  const text = "https://ann:secret@example.com/?to=bob@example.com";
  assert.equal(withoutCredentials(text), "https://example.com/?to=bob@example.com");
});
