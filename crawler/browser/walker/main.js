import { describeAttributes } from "./attributes.js";
import {
  childNodesOf,
  clientRectOf,
  clientRectsOf,
  isRendered,
  localNameOf,
  openShadowRootOf,
} from "./dom.js";
import { linkTarget } from "./links.js";
import { collapsed, shortened } from "./strings.js";
import { StyleTable } from "./style.js";

const UNPAINTED_TAGS = new Set(["head", "link", "meta", "noscript", "script", "style", "template"]);

/** Bring the page to rest at its top, and describe it. */
export function freeze() {
  for (const animation of document.getAnimations()) {
    try {
      animation.finish();
    } catch {
      animation.pause();
    }
  }
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  const height = document.scrollingElement?.scrollHeight ?? 0;
  return { url: location.href, contentType: document.contentType, height };
}

/**
 * Every element in document order, as JSON.
 * @param {number} width
 * @param {number} height
 * @param {number} scale
 */
export function walk(width, height, scale) {
  const table = new StyleTable();
  const links = new Set();
  /** @type {unknown[][]} */
  const elements = [];
  /** @param {number[]} box */
  const scaled = (box) => box.map((value) => Math.round(value * scale * 10) / 10);
  /** @param {DOMRect} rect */
  const onScreenshot = (rect) => {
    const [x, y] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
    const [w, h] = [Math.min(rect.right, width) - x, Math.min(rect.bottom, height) - y];
    return w > 0 && h > 0 ? scaled([x, y, w, h]) : null;
  };

  /** @type {[Element, number | null][]} */
  const stack = document.documentElement ? [[document.documentElement, null]] : [];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [element, parent] = next;
    const tag = localNameOf(element).toLowerCase();
    if (UNPAINTED_TAGS.has(tag)) continue;
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const nodes = assigned.length ? assigned : childNodesOf(openShadowRootOf(element) ?? element);
    const texts = nodes.filter((node) => node instanceof Text).filter((text) => text.data.trim());
    const rect = clientRectsOf(element).length ? clientRectOf(element) : null;
    const shown = isRendered(element, { opacityProperty: true, visibilityProperty: true });
    const lines = (shown ? texts : []).flatMap((text) => {
      const range = new Range();
      range.selectNodeContents(text);
      return [...range.getClientRects()].map(onScreenshot).filter(Boolean);
    });
    links.add(linkTarget(element));
    const id = elements.length;
    elements.push([
      parent,
      tag,
      describeAttributes(element),
      rect && scaled([rect.x, rect.y, rect.width, rect.height]),
      shown && rect ? onScreenshot(rect) : null,
      collapsed(texts.map((text) => text.data).join(" ")).toWellFormed(),
      lines,
      table.add(getComputedStyle(element)),
    ]);
    for (const child of nodes.reverse()) if (child instanceof Element) stack.push([child, id]);
  }
  links.delete(null);
  return JSON.stringify({
    title: shortened(document.title, 1000),
    language: shortened(document.documentElement?.lang ?? "", 50),
    links: [...links],
    styles: table.styles,
    elements,
  });
}
