/** @import { Boxes } from "./boxes.js" */
/** @import { Shape } from "./shapes.js" */
import { fourSides, pixelsOf, splitValue } from "../css.js";
import { roundedBox } from "./boxes.js";
import { heightOf, rectangle, slicesOf, widthOf } from "./shapes.js";

const PATH_SAMPLES = 96;

/**
 * The region that a `clip-path` leaves. Null for a shape that only the browser can work out.
 * @param {string} value
 * @param {Boxes} boxes
 */
export function clipPathRegion(value, boxes) {
  const [, kind, given, boxName] = /^(?:([\w-]+)\((.*)\))?\s*(.*)$/s.exec(value) ?? [];
  if (!kind) return boxes.rounded(boxName);
  const region = BASIC_SHAPES[kind]?.(given, boxes.local(boxName));
  return region ? boxes.onPage(region) : null;
}

/**
 * The region that the older `clip: rect(...)` leaves.
 * @param {string} value
 * @param {Boxes} boxes
 */
export function clipRectRegion(value, boxes) {
  const automatic = [0, boxes.width, boxes.height, 0];
  const [top, right, bottom, left] = splitValue(value.slice(5, -1), ",").map((side, n) =>
    side === "auto" ? automatic[n] : pixelsOf(side, 0),
  );
  return boxes.onPage([rectangle(left, top, right, bottom)]);
}

/** @type {Record<string, (given: string, box: Shape) => Shape[] | null>} */
const BASIC_SHAPES = {
  inset(given, box) {
    const [insets, radius = "0px"] = given.split(" round ");
    const [top, right, bottom, left] = fourSides(insets).map((inset, side) =>
      pixelsOf(inset, side % 2 ? widthOf(box) : heightOf(box)),
    );
    const inner = rectangle(box.left + left, box.top + top, box.right - right, box.bottom - bottom);
    return roundedBox(inner, radius, inner);
  },
  circle: (given, box) => ovalRegion(given, box, true),
  ellipse: (given, box) => ovalRegion(given, box, false),
  polygon(given, box) {
    const corners = splitValue(given, ",").filter((part) => !/^(evenodd|nonzero|round)/.test(part));
    const points = corners.flatMap((corner) => pointIn(box, splitValue(corner, " ")));
    return slicesOf(points, given.startsWith("evenodd"));
  },
  path(given, box) {
    const data = given.split('"')[1] ?? "";
    if ((data.match(/m/gi) ?? []).length !== 1) return null;
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("d", data);
    const step = path.getTotalLength() / PATH_SAMPLES;
    const points = Array.from({ length: PATH_SAMPLES }, (_, n) => path.getPointAtLength(n * step));
    const outline = points.flatMap(({ x, y }) => [box.left + x, box.top + y]);
    return slicesOf(outline, given.startsWith("evenodd"));
  },
};

/** @type {(box: Shape, position: string[]) => number[]} */
function pointIn(box, [x = "50%", y = "50%"]) {
  return [box.left + pixelsOf(x, widthOf(box)), box.top + pixelsOf(y, heightOf(box))];
}

/** @type {(given: string, box: Shape, isCircle: boolean) => Shape[]} */
function ovalRegion(given, box, isCircle) {
  const [radii, position = ""] = ` ${given}`.split(" at ");
  const [x, y] = pointIn(box, splitValue(position, " "));
  const [across, down] = [
    [x - box.left, box.right - x],
    [y - box.top, box.bottom - y],
  ];
  /** @type {(value: string | undefined, sides: number[], whole: number) => number} */
  const radius = (value, sides, whole) => {
    if (value && !value.endsWith("-side")) return pixelsOf(value, whole);
    return (value === "farthest-side" ? Math.max : Math.min)(...sides.map(Math.abs));
  };
  const [first, second] = splitValue(radii, " ");
  const rx = isCircle
    ? radius(first, [...across, ...down], Math.hypot(widthOf(box), heightOf(box)) / Math.SQRT2)
    : radius(first, across, widthOf(box));
  const ry = isCircle ? rx : radius(second, down, heightOf(box));
  const bounds = rectangle(x - rx, y - ry, x + rx, y + ry);
  return roundedBox(bounds, "50%", bounds);
}
