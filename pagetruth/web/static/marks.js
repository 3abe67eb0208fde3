// Actions, drawn over the screen on which they were taken.

import { makeShape } from "./support.js";

/** @typedef {{point?: number[], delta?: number[]}} Movement in the screenshot's pixels */

/**
 * A ring for a point, and an arrow for a scroll.
 * @type {(actions: Movement[], screenshot: {width: number, height: number}, size: number) => SVGElement}
 */
export function drawActions(actions, { width, height }, size) {
  const marks = makeShape("svg", { viewBox: `0 0 ${width} ${height}`, class: "action" });
  for (const { point, delta } of actions) {
    const [x, y] = point ?? [width / 2, height / 2];
    if (delta) {
      const [dx, dy] = delta.map((value) => Math.sign(value) * size * 2);
      const head = `m${-dx / 2 - dy / 2} ${-dy / 2 - dx / 2}L${x + dx} ${y + dy}l${dy / 2 - dx / 2} ${dx / 2 - dy / 2}`;
      marks.append(makeShape("path", { d: `M${x - dx} ${y - dy}L${x + dx} ${y + dy}${head}` }));
    } else if (point) marks.append(makeShape("circle", { cx: x, cy: y, r: size }));
  }
  return marks;
}
