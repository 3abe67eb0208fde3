// Where an element draws a picture: as its content, its background or its mask.

/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Item } from "../tree/item.js" */
import { pixelsOf, splitValue } from "../css.js";
import { heightOf, rectangle, widthOf, within } from "../geometry/shapes.js";

/**
 * @typedef {object} Picture
 * @property {Shape[]} region
 * @property {"content" | "background" | "texture" | "mask"} kind
 * @property {boolean} loaded
 * @property {boolean} opaque true only if its format has no transparency
 */

/** A name says nothing: many a `.jpg` is served as WebP or PNG, with holes. */
const JPEG = /^data:image\/jpeg;base64,\/9j\//;

/**
 * @param {Item} item
 * @returns {Picture | null}
 */
export function pictureOf(item) {
  if (item.inSvg) return null;
  if (item.generatedPicture) {
    return { region: [item.generatedPicture], kind: "content", loaded: true, opaque: false };
  }
  const content = item.isReplaced ? contentPicture(item) : null;
  const hasBackground = item.computed["background-image"].includes("url(");
  if (content && hasBackground && isPlaceholder(item, content)) return backgroundPicture(item);
  if (content) return content;
  if (item.stacks && item.style.maskImage.startsWith("url(") && !item.content.length) {
    return { region: item.boxes.rounded("border-box"), kind: "mask", loaded: true, opaque: false };
  }
  return hasBackground ? backgroundPicture(item) : null;
}

/**
 * An image with no room for content, or with a spacer in it, is there to show its background.
 * @type {(item: Item, content: Picture) => boolean}
 */
function isPlaceholder({ element }, { region }) {
  return element instanceof HTMLImageElement && (!region.length || isOnePixel(element));
}

/** @param {HTMLImageElement} image */
const isOnePixel = (image) => image.naturalWidth === 1 && image.naturalHeight === 1;

/**
 * A spacer, or what stands in for a blocked advertisement.
 * @param {Item} item
 */
export function isClearPixel({ element, tag }) {
  if (tag !== "img" || !(element instanceof HTMLImageElement) || !isOnePixel(element)) return false;
  try {
    const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    context?.drawImage(element, 0, 0);
    return context?.getImageData(0, 0, 1, 1).data[3] === 0;
  } catch {
    return true; // another origin's cannot be read, and is nearly always clear
  }
}

/** @type {(item: Item) => Picture | null} */
function contentPicture(item) {
  const { element, boxes, style } = item;
  let [natural, loaded, opaque] = [[0, 0], true, false];
  if (element instanceof HTMLImageElement) {
    natural = [element.naturalWidth, element.naturalHeight];
    loaded = element.naturalWidth > 0 || style.content.includes("url(");
    opaque = loaded && JPEG.test(element.currentSrc);
  } else if (element instanceof HTMLVideoElement) {
    natural = element.poster
      ? sizeOfImage(element.poster)
      : [element.videoWidth, element.videoHeight];
  } else if (element instanceof HTMLCanvasElement) natural = [element.width, element.height];
  else if (item.frameId || !/^(svg|embed|object)$/.test(item.tag)) return null;

  const box = boxes.local("content-box");
  const fit = natural[0] && natural[1] ? style.objectFit : "fill";
  let region = boxes.rounded("content-box");
  if (fit !== "fill" && fit !== "cover") {
    const drawn = positioned(fitted(fit, natural, box), style.objectPosition, box);
    region = within(region, boxes.onPage([drawn]));
  }
  return { region, kind: "content", loaded, opaque };
}

/** @type {(item: Item) => Picture | null} */
function backgroundPicture({ computed, style, boxes, view }) {
  const layers = splitValue(computed["background-image"], ",");
  const layer = layers.findIndex((image) => image.includes("url("));
  /** @param {string} values */
  const ofLayer = (values) => {
    const all = splitValue(values, ",");
    return all[layer % all.length];
  };
  const url = urlOfImage(layers[layer]);
  const natural = sizeOfImage(url);
  const clip = ofLayer(style.backgroundClip);
  if (clip === "text") return null;
  const area = boxes.rounded(clip);
  if (!natural[0] || !natural[1])
    return { region: area, kind: "texture", loaded: false, opaque: false };

  const isFixed = ofLayer(style.backgroundAttachment) === "fixed";
  const box = isFixed ? view.viewport : boxes.local(ofLayer(style.backgroundOrigin));
  const size = fitted(ofLayer(style.backgroundSize), natural, box);
  const tile = positioned(size, ofLayer(style.backgroundPosition), box);
  const repeat = ofLayer(style.backgroundRepeat)
    .replace("repeat-x", "repeat no-repeat")
    .replace("repeat-y", "no-repeat repeat");
  const [across, down = across] = repeat.split(" ").map((value) => value !== "no-repeat");
  const whole = isFixed ? view.page : boxes.local("border-box");
  const [horizontal, vertical] = [across ? whole : tile, down ? whole : tile];
  const drawn = [rectangle(horizontal.left, vertical.top, horizontal.right, vertical.bottom)];
  const isTexture = (across && size[0] < widthOf(box) / 2) || (down && size[1] < heightOf(box) / 2);
  return {
    region: within(area, isFixed ? drawn : boxes.onPage(drawn)),
    kind: isTexture ? "texture" : "background",
    loaded: true,
    opaque: JPEG.test(url) && !repeat.includes("space"),
  };
}

/** @param {string} image a layer of `background-image` */
export function urlOfImage(image) {
  return /url\("((?:[^"\\]|\\.)*)"\)/.exec(image)?.[1].replace(/\\(.)/g, "$1") ?? "";
}

/** @type {Map<string, number[]>} */
const imageSizes = new Map();

/**
 * An image that the document has loaded is complete at once. Any other has no size.
 * @param {string} url
 */
export function sizeOfImage(url) {
  let size = imageSizes.get(url);
  if (!size) {
    const image = new Image();
    image.src = url;
    size = [image.naturalWidth, image.naturalHeight];
    image.removeAttribute("src");
    imageSizes.set(url, size);
  }
  return size;
}

/**
 * @param {string} rule a value of `object-fit` or `background-size`
 * @param {number[]} natural
 * @param {Shape} box
 */
export function fitted(rule, [width, height], box) {
  const ratios = [widthOf(box) / width, heightOf(box) / height];
  /** @type {Record<string, number>} */
  const scales = {
    contain: Math.min(...ratios),
    cover: Math.max(...ratios),
    "scale-down": Math.min(1, ...ratios),
    none: 1,
  };
  if (rule in scales) return [width * scales[rule], height * scales[rule]];
  const [across, down = "auto"] = splitValue(rule, " ");
  const x = across === "auto" ? null : pixelsOf(across, widthOf(box)) / width;
  const y = down === "auto" ? null : pixelsOf(down, heightOf(box)) / height;
  return [width * (x ?? y ?? 1), height * (y ?? x ?? 1)];
}

/** @type {(size: number[], position: string, box: Shape) => Shape} */
export function positioned([width, height], position, box) {
  const [x, y = "50%"] = splitValue(position, " ");
  const left = box.left + pixelsOf(x, widthOf(box) - width);
  const top = box.top + pixelsOf(y, heightOf(box) - height);
  return rectangle(left, top, left + width, top + height);
}
