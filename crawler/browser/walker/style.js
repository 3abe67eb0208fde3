import { shortened } from "./strings.js";

const MAX_STYLE_LENGTH = 500;
const RECORDED_PROPERTIES = [
  "display",
  "position",
  "color",
  "background-color",
  "font-family",
  "font-size",
  "font-weight",
  "font-style",
  "line-height",
  "text-align",
  "text-decoration-line",
  "background-image",
  "border-width",
  "border-style",
  "border-radius",
  "box-shadow",
  "opacity",
  "z-index",
];

/** Numbers each distinct style, so that it crosses to Python once. */
export class StyleTable {
  /** @type {Record<string, string>[]} */
  styles = [];
  /** @type {Map<string, number>} */
  #numbers = new Map();

  /** @param {CSSStyleDeclaration} computed */
  add(computed) {
    const names = [...RECORDED_PROPERTIES];
    if (computed.borderStyle !== "none") names.push("border-color");
    const values = names.map((name) => computed.getPropertyValue(name));
    const key = values.join("\n");
    let number = this.#numbers.get(key);
    if (number === undefined) {
      number = this.styles.length;
      this.#numbers.set(key, number);
      const entries = names.map((name, n) => [name, shortened(values[n], MAX_STYLE_LENGTH)]);
      this.styles.push(Object.fromEntries(entries));
    }
    return number;
  }
}
