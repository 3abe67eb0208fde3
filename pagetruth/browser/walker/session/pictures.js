// Telling an image that the page shows from a tracking pixel or another image request.

import { allElements, attributeOf, inlineStyleOf } from "../dom.js";

/** @param {string} url */
export function showsPicture(url) {
  return allElements().some((element) =>
    element instanceof HTMLImageElement
      ? sourcesOf(element).includes(url) && !isPixel(element)
      : getComputedStyle(element).backgroundImage.includes(`"${url}"`),
  );
}

/** @param {HTMLImageElement} image */
function sourcesOf(image) {
  const sets = [image, ...(image.closest("picture")?.querySelectorAll("source") ?? [])];
  const listed = sets.flatMap(({ srcset }) => srcset.split(/\s+(?:[\d.]+[wx]\s*,?\s*)?/));
  return [image.src, ...listed.map((source) => URL.parse(source, image.baseURI)?.href)];
}

/** @param {HTMLImageElement} image */
function isPixel(image) {
  const widths = [attributeOf(image, "width") ?? "", inlineStyleOf(image).width];
  const isTiny = widths.some((width) => /^[01](px)?$/.test(width));
  return isTiny || getComputedStyle(image).display === "none";
}
