// The areas of an image map have no boxes. Each is seen where its shape lies on the image.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
import { attributeOf } from "../dom.js";
import { roundedBox } from "../geometry/boxes.js";
import { boundsOf, rectangle, slicesOf, within } from "../geometry/shapes.js";

/** @param {Item[]} items whose visibility is known */
export function placeMapAreas(items) {
  const images = items.filter((item) => item.tag === "img" && !item.hidden);
  for (const map of items.filter((item) => item.tag === "map")) {
    const names = ["name", "id"].flatMap((name) => attributeOf(map.element, name) ?? []);
    const image = images.find(({ element }) =>
      names.some((name) => attributeOf(element, "usemap") === `#${name}`),
    );
    const areas = items.slice(map.index, map.last + 1).filter((item) => item.tag === "area");
    // A click goes to the first area that holds it.
    for (const [n, area] of image ? areas.entries() : []) {
      placeArea(area, /** @type {Item} */ (image), 1 / (n + 2));
    }
  }
}

/** @type {(area: Item, image: Item, lift: number) => void} */
function placeArea(area, image, lift) {
  const box = image.boxes.local("border-box");
  area.shape = within(image.boxes.onPage(outlineOf(area.element, box)), image.shape);
  if (!area.shape.length) return;
  area.bounds = boundsOf(area.shape);
  area.seen = within(area.shape, image.seen);
  area.hidden = area.seen.length ? null : "covered";
  area.inherited = image.inherited;
  area.order = image.order + lift;
  area.isInline = false;
}

/** @type {(area: Element, whole: Shape) => Shape[]} */
function outlineOf(area, whole) {
  const kind = attributeOf(area, "shape")?.toLowerCase() ?? "";
  const numbers = (attributeOf(area, "coords") ?? "").split(/[\s,;]+/).filter(Boolean);
  const coords = numbers.map((number) => Number.parseFloat(number) || 0);
  const [a, b, c, d] = coords;
  if (kind === "default") return [whole];
  if (kind.startsWith("poly")) {
    return coords.length < 6 ? [] : slicesOf(coords.slice(0, coords.length & ~1), true);
  }
  if (kind.startsWith("circ")) {
    const square = rectangle(a - c, b - c, a + c, b + c);
    return coords.length < 3 ? [] : roundedBox(square, "50%", square);
  }
  if (coords.length < 4) return [];
  return [rectangle(Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d))];
}
