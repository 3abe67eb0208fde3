import { shortened } from "../strings.js";

const MAX_STYLE_LENGTH = 500;

/** @typedef {ReturnType<typeof computedOf>} Computed */

/**
 * The recorded properties. Reading a computed value is the walk's main cost, so each is read once.
 * @param {CSSStyleDeclaration} style
 */
export function computedOf(style) {
  const borderStyle = style.borderStyle;
  return {
    display: style.display,
    position: style.position,
    color: style.color,
    "background-color": style.backgroundColor,
    "font-family": style.fontFamily,
    "font-size": style.fontSize,
    "font-weight": style.fontWeight,
    "font-style": style.fontStyle,
    "line-height": style.lineHeight,
    "text-align": style.textAlign,
    "text-decoration-line": style.textDecorationLine,
    "background-image": style.backgroundImage,
    "border-width": borderStyle === "none" ? "0px" : style.borderWidth,
    "border-style": borderStyle,
    "border-color": borderStyle === "none" ? "" : style.borderColor,
    "border-radius": style.borderRadius,
    "box-shadow": style.boxShadow,
    opacity: style.opacity,
    "z-index": style.zIndex,
  };
}

/** Numbers each distinct computed style, so that it crosses to Python once. */
export class StyleTable {
  /** @type {Record<string, string>[]} */
  styles = [];
  /** @type {Map<string, number>} */
  #numbers = new Map();

  /** @param {Computed} computed */
  add(computed) {
    const key = Object.values(computed).join("\n");
    if (!this.#numbers.has(key)) {
      const entries = Object.entries(computed).map(([n, v]) => [n, shortened(v, MAX_STYLE_LENGTH)]);
      this.#numbers.set(key, this.styles.push(Object.fromEntries(entries)) - 1);
    }
    return this.#numbers.get(key);
  }
}
