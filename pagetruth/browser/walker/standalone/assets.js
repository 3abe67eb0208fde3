// The files that a document needs, and pictures in place of what only a script could draw.

import { textAt } from "./rules.js";

/**
 * One of: the URL of a response, a file's own text, or a box of the screenshot in CSS pixels.
 * @typedef {{url?: string, svg?: string, box?: number[]}} Asset
 */

const LONGEST_INLINE_SVG = 240;
const SVG_PAINT = `fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-linecap
  stroke-linejoin stroke-dasharray stroke-dashoffset opacity display visibility stop-color
  stop-opacity color transform transform-origin transform-box`.split(/\s+/);
const CSS_URL = /url\(\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|((?:\\.|[^)\\])*?))\s*\)/gi;

export class Assets {
  /** @type {Map<string, number>} */
  #numbers = new Map();

  /**
   * @param {string} marker stands before an asset's number, until its file has a name
   * @param {string[]} answered the URLs that the page asked for and got
   */
  constructor(marker, answered) {
    this.marker = marker;
    this.answered = new Set(answered);
  }

  /** @returns {Asset[]} */
  get all() {
    return [...this.#numbers.keys()].map((key) => JSON.parse(key));
  }

  /** @param {Asset} asset */
  #name(asset) {
    const key = JSON.stringify(asset);
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#numbers.size);
    return `${this.marker}${this.#numbers.get(key)}`;
  }

  /** @type {(address: string, base?: string) => string | null} null if it never loaded */
  at(address, base = document.baseURI) {
    if (/^data:/i.test(address)) return this.#name({ url: address });
    const [url, fragment] = (URL.parse(address, base)?.href ?? "").split("#");
    if (!this.answered.has(url)) return null;
    return (
      this.#name({ url }) +
      (/^[\w-]+$/.test(fragment ?? "") && /\.svg/.test(url) ? `#${fragment}` : "")
    );
  }

  /** @type {(css: string, base?: string) => string} */
  inCss(css, base) {
    return css.replace(CSS_URL, (whole, double, single, bare) => {
      const address = (double ?? single ?? bare).replace(/\\(.)/g, "$1");
      if (address.startsWith("#") || address.startsWith(this.marker)) return whole;
      const name = this.at(address, base);
      return name ? `url(${name})` : "none";
    });
  }

  /**
   * The styles that make it show the same without its source.
   * @type {(element: Element, isSizeLost: boolean) => Record<string, string>}
   */
  detach(element, isSizeLost) {
    const { width, height } = getComputedStyle(element);
    if (element instanceof HTMLImageElement) {
      const hasChoice = element.srcset || element.parentElement?.localName === "picture";
      const name = element.naturalWidth ? this.at(element.currentSrc) : null;
      if (element.currentSrc) element.dataset.source = name ?? "data:,";
      return (hasChoice || isSizeLost) && name ? { width, height } : {};
    }
    if (element.matches("input[type=image], image")) {
      const address = ["src", "href", "xlink:href"].map((name) => element.getAttribute(name));
      element.setAttribute("data-source", this.at(address.find(Boolean) ?? "") ?? "data:,");
    }
    const { x, y, width: across, height: down } = element.getBoundingClientRect();
    if (!element.matches("canvas, video, iframe, embed, object") || across * down < 1) return {};
    const background = `url(${this.#name({ box: [x, y, across, down] })}) 0 0/100% 100% border-box`;
    return {
      width,
      height,
      background,
      ...(element.matches("embed, object") && { display: "inline-block" }),
    };
  }

  /**
   * A long drawing becomes a file, with the paint that the page's sheets gave it. It gives the
   * element to put in place of its content.
   * @param {SVGSVGElement} svg
   */
  async extract(svg) {
    const isShort = svg.innerHTML.length < LONGEST_INLINE_SVG && !svg.querySelector("use");
    if (isShort || svg.querySelector("text, foreignObject, image, a")) return null;
    const copy = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
    const [own, copied] = [svg, copy].map((root) => [root, ...root.querySelectorAll("*")]);
    for (const name of copy.getAttributeNames())
      if (!/^(viewBox|preserveAspectRatio)$/.test(name)) copy.removeAttribute(name);
    own.forEach((element, number) => {
      const [style, target] = [
        getComputedStyle(element),
        /** @type {SVGElement} */ (copied[number]),
      ];
      if (element.closest("defs, symbol") && element.localName !== "stop") return;
      for (const name of number
        ? SVG_PAINT
        : SVG_PAINT.filter((n) => /^(fill|stroke|color)/.test(n))) {
        const value = style.getPropertyValue(name);
        if (name !== "transform" || value !== "none") target.style.setProperty(name, value);
      }
    });
    await addReferenced(copy, /** @type {Document} */ (svg.getRootNode()));
    for (const element of copy.querySelectorAll("script, title, desc")) element.remove();
    const view = svg.viewBox.baseVal;
    const image = document.createElementNS(svg.namespaceURI, "image");
    const place = view?.width ? view : { x: 0, y: 0, width: "100%", height: "100%" };
    for (const name of /** @type {const} */ (["x", "y", "width", "height"]))
      if (place[name]) image.setAttribute(name, String(place[name]));
    image.setAttribute(
      "data-source",
      this.#name({ svg: new XMLSerializer().serializeToString(copy) }),
    );
    return image;
  }
}

/**
 * Symbols and gradients may lie elsewhere in the document, or in a file of sprites.
 * @type {(copy: SVGSVGElement, root: Document) => Promise<void>}
 */
async function addReferenced(copy, root) {
  const definitions = copy.appendChild(document.createElementNS(copy.namespaceURI, "defs"));
  for (const use of copy.querySelectorAll("use")) {
    const [file, id] = use.href.baseVal.split("#");
    if (!file || !id) continue;
    const sprites = new DOMParser().parseFromString(await textAt(file), "image/svg+xml");
    definitions.append(sprites.getElementById(id) ?? "");
    use.removeAttribute("xlink:href");
    use.setAttribute("href", `#${id}`);
  }
  for (const [, id] of copy.outerHTML.matchAll(/(?:href="|url\((?:&quot;)?)#([^")&]+)/g)) {
    if (!copy.getElementById(id))
      definitions.append(root.getElementById(id)?.cloneNode(true) ?? "");
  }
}
