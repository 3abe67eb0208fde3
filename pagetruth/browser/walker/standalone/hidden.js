// Removing the elements that a screenshot of the document does not show.

/** @import { Shape } from "../geometry/shapes.js" */
import { intersection, rectangle } from "../geometry/shapes.js";

const NEVER = `script, noscript, template, style, link, meta:not([name=viewport]), base, source,
  track, map, param, audio:not([controls]), title, desc, set, animate, animateTransform,
  animateMotion, datalist`;
const OPAQUE = "iframe, video, canvas, object, embed";
const EVERYWHERE = rectangle(-1e9, -1e9, 1e9, 1e9);

export class Pruning {
  /** @type {Set<Element>} */
  kept = new Set();
  /** @type {Map<Element, Record<string, string>>} Styles that stand in for what is taken away. */
  pinned = new Map();
  /** @type {ChildNode[]} */
  #dropped = [];

  /**
   * @param {Shape} area the part of the page that the picture shows
   * @param {Element | null} section if it alone is wanted
   */
  constructor(area, section) {
    this.section = section;
    const whole = section ? rectangle(area.left, 0, area.right, 1e9) : area;
    this.area = whole;
    this.#visit(document.documentElement, EVERYWHERE, EVERYWHERE);
    if (section) this.#isolate(section);
  }

  /** @type {(element: Element, styles: Record<string, string>) => void} */
  pin(element, styles) {
    this.pinned.set(element, { ...this.pinned.get(element), ...styles });
  }

  /** @param {Element} element */
  empty(element) {
    for (const child of element.childNodes) this.#drop(child);
  }

  apply() {
    for (const node of this.#dropped) node.remove();
  }

  /** @param {ChildNode} node */
  #drop(node) {
    this.#dropped.push(node);
    if (node instanceof Element)
      for (const element of [node, ...node.querySelectorAll("*")]) this.kept.delete(element);
  }

  /**
   * Whether anything of it can be seen. `placedClip` is the clip of what is positioned absolutely.
   * @type {(element: Element, flowClip: Shape | null, placedClip: Shape | null) => boolean}
   */
  #visit(element, flowClip, placedClip) {
    const [style, { section }] = [getComputedStyle(element), this];
    const isBeside = section && !section.contains(element) && !element.contains(section);
    const isHead = element.matches("head, meta[name=viewport]");
    const isShaded = element.getRootNode() !== document;
    if (
      !isHead &&
      (element.matches(NEVER) || style.display === "none" || (isBeside && !isShaded))
    ) {
      this.#drop(element);
      return false;
    }
    this.kept.add(element);
    const clip =
      style.position === "fixed"
        ? EVERYWHERE
        : style.position === "absolute"
          ? placedClip
          : flowClip;
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const box = (clip && intersection(rectangle(left, top, right, bottom), clip)[0]) ?? null;
    const isTiny = width <= 1 && height <= 1 && style.overflow !== "visible";
    const isGone = style.opacity === "0" || style.clip === "rect(0px, 0px, 0px, 0px)" || isTiny;
    const clips = /^(hidden|clip|auto|scroll)$/.test(style.overflow) && style.display !== "inline";
    const inner = isGone ? null : clips && !element.matches("html, body") ? box : clip;
    const isInView = box && intersection(box, this.area).length > 0;
    let isSeen = Boolean(isInView && !isGone && style.visibility === "visible");
    isSeen ||=
      !(width && height) &&
      Boolean(inner) &&
      !element.firstElementChild &&
      paintsBeside(element, style);

    if (element.matches(OPAQUE)) this.empty(element);
    else if (element instanceof SVGSVGElement) this.#keepDrawing(element);
    else if (element instanceof HTMLSelectElement) this.#keepOptions(element);
    else {
      const placed = isGone || style.position !== "static" ? inner : placedClip;
      for (const child of [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])]) {
        if (child instanceof Element) isSeen = this.#visit(child, inner, placed) || isSeen;
        else if (!(child instanceof Text)) this.#drop(child);
        else if (
          !isGone &&
          style.visibility === "visible" &&
          !box &&
          inner &&
          top < this.area.bottom
        )
          isSeen ||= Boolean(child.data.trim()) && isTextWithin(child, inner, this.area);
      }
    }
    if (!isSeen && !isHead && !element.matches("html, body")) this.#hide(element, style, top);
    return isSeen;
  }

  /**
   * What takes no room goes. What does keeps its size, and loses its content.
   * @type {(element: Element, style: CSSStyleDeclaration, top: number) => void}
   */
  #hide(element, style, top) {
    const isBelow = top >= this.area.bottom;
    if (isBelow || /^(absolute|fixed)$/.test(style.position)) this.#drop(element);
    else if (/^(block|flex|grid|list-item|inline-(block|flex))$/.test(style.display)) {
      if (!element.firstElementChild && !element.textContent?.trim()) return;
      if (element.shadowRoot || element.querySelector("br, :scope > [style*=float]")) return;
      if (style.height === "0px" && style.overflow === "visible") return;
      this.empty(element);
      this.pin(element, { width: style.width, height: style.height, "flex-shrink": "0" });
    }
  }

  /** @param {SVGSVGElement} svg */
  #keepDrawing(svg) {
    for (const part of svg.querySelectorAll("*")) this.kept.add(part);
    for (const part of svg.querySelectorAll(NEVER)) this.#drop(part);
  }

  /** @param {HTMLSelectElement} select */
  #keepOptions(select) {
    const isOpen = select.multiple || select.size > 1;
    for (const part of select.querySelectorAll("*")) this.kept.add(part);
    for (const option of select.options) if (!isOpen && !option.selected) this.#drop(option);
    this.pin(select, { width: getComputedStyle(select).width });
  }

  /** @param {Element} section */
  #isolate(section) {
    this.pin(section, { "margin-block": "0", top: "0" });
    for (let above = section.parentElement; above; above = above.parentElement) {
      const style = getComputedStyle(above);
      for (const name of ["margin-top", "padding-top", "border-top-width"])
        if (style.getPropertyValue(name) !== "0px") this.pin(above, { [name]: "0" });
      for (const node of above.childNodes) if (node instanceof Text) this.#drop(node);
    }
  }
}

/**
 * A box without area may still have a pseudo-element, or break a line.
 * @type {(element: Element, style: CSSStyleDeclaration) => boolean}
 */
function paintsBeside(element, style) {
  const hasPseudo = ["::before", "::after"].some(
    (p) => getComputedStyle(element, p).content !== "none",
  );
  return hasPseudo && style.visibility === "visible";
}

/** @type {(text: Text, clip: Shape, area: Shape) => boolean} */
function isTextWithin(text, clip, area) {
  const range = new Range();
  range.selectNode(text);
  const { left, top, right, bottom } = range.getBoundingClientRect();
  const [seen] = intersection(rectangle(left, top, right, bottom), clip);
  return Boolean(seen) && intersection(seen, area).length > 0;
}
