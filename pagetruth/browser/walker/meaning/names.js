// Accessible names, after the W3C's computation.

import { attributeOf, matchesSelector } from "../dom.js";
import { collapsed, shortened } from "../strings.js";
import { Item } from "../tree/item.js";
import { roleOf } from "./roles.js";

const MAX_NAME_LENGTH = 300;
const MAX_NAME_DEPTH = 40;
/** Web components add their slots and hosts. */
const MAX_WRAPPERS = 8;
const NAMED_BY_LABEL_ALONE = /^(combobox|listbox|searchbox|slider|spinbutton|textbox)$/;
/** Icon fonts keep their glyphs here. They mean nothing as text. */
const PRIVATE_USE = /\p{Co}/gu;

/** Where tooltip libraries keep their words. Several move the `title` there. */
const TOOLTIP_ATTRIBUTES =
  `data-tooltip-content data-bs-title data-bs-original-title data-original-title
  data-tippy-content data-tooltip-text data-tooltip-html data-tooltip data-tip data-title data-balloon
  data-hint data-pr-tooltip mattooltip ptooltip ngbtooltip nztooltiptitle uk-tooltip tooltip`.split(
    /\s+/,
  );
/** Such a value switches the tooltip on or places it. */
const TOOLTIP_OPTION = /^(true|false|top|bottom|left|right|[#{].*|(pos|delay|offset):.*)$/s;

export class Names {
  /** @type {Item[]} Parts that are not read as content. */
  popups = [];

  /** @param {Map<Element, Item>} itemOf */
  constructor(itemOf) {
    this.itemOf = itemOf;
  }

  /** @type {(item: Item, role: string) => string} */
  of(item, role) {
    const { element } = item;
    const sources = [
      () => this.#referenced(item, "aria-labelledby"),
      () => attributeOf(element, "aria-label"),
      () => item.internals?.name,
      () => this.#joined("labels" in element ? /** @type {any} */ (element).labels : [], item),
      () => ownAlternative(item),
      () => (NAMED_BY_LABEL_ALONE.test(role) ? "" : this.#fromContent(item, item, 0)),
      () => attributeOf(element, "title"),
      () => attributeOf(element, "placeholder") ?? attributeOf(element, "aria-placeholder"),
      () => tooltipOf(item),
      () => (NAMED_BY_LABEL_ALONE.test(role) ? "" : this.#nearby(item)),
    ];
    for (const source of sources) {
      const name = collapsed((source() ?? "").replace(PRIVATE_USE, ""));
      if (name) return shortened(name, MAX_NAME_LENGTH);
    }
    return "";
  }

  /**
   * Beyond the standard: what a page says of an icon button on its icon, or on a wrapper.
   * @param {Item} item
   */
  #nearby(item) {
    const inner = item.children.flatMap((child) => [child, ...child.children]);
    /** @type {Item[]} */
    const wrappers = [];
    for (let at = item; at.parent?.parent && wrappers.length < MAX_WRAPPERS; at = at.parent) {
      const others = at.parent.children.filter((child) => child !== at && !child.hidden);
      if (at.parent.text || others.some((other) => other.seen.length)) break;
      wrappers.push(at.parent);
    }
    const said = [...inner, ...wrappers].map((near) => {
      if (near.pseudo || near.computed.display === "none") return "";
      const { element, tag } = near;
      const content = tag.endsWith("-tooltip") ? attributeOf(element, "content") : "";
      const label =
        roleOf(near) && wrappers.includes(near) ? "" : attributeOf(element, "aria-label");
      return (
        content || label || ownAlternative(near) || attributeOf(element, "title") || tooltipOf(near)
      );
    });
    return said.find(Boolean) || this.#referenced(item, "aria-describedby");
  }

  /** @type {(item: Item, attribute: string) => string} */
  #referenced(item, attribute) {
    const ids = attributeOf(item.element, attribute)?.split(/\s+/);
    if (!ids) return "";
    const root = /** @type {Document} */ (Node.prototype.getRootNode.call(item.element));
    return this.#joined(
      // An element that the page has just removed is in no document.
      ids.flatMap((id) => root.getElementById?.(id) ?? []),
      null,
    );
  }

  /** @type {(elements: Iterable<Element> | null, named: Item | null) => string} */
  #joined(elements, named) {
    const items = [...(elements ?? [])].flatMap((element) => this.itemOf.get(element) ?? []);
    return items.map((item) => this.#ofPart(item, named, 0)).join(" ");
  }

  /** @type {(item: Item, named: Item | null, depth: number) => string} */
  #ofPart(item, named, depth) {
    if (item.pseudo) return item.tag === "::marker" ? "" : this.#fromContent(item, named, depth);
    const { element } = item;
    if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? "";
    return (
      attributeOf(element, "aria-label")?.trim() ||
      ownAlternative(item) ||
      this.#fromContent(item, named, depth) ||
      (attributeOf(element, "title") ?? "")
    );
  }

  /** @type {(item: Item, named: Item | null, depth: number) => string} */
  #fromContent(item, named, depth) {
    let name = "";
    for (const part of depth > MAX_NAME_DEPTH ? [] : item.content) {
      if (name.length > MAX_NAME_LENGTH * 10) break;
      if (!(part instanceof Item)) name += part.text;
      else if (part.tag === "br") name += " ";
      else if (part !== named && !this.popups.includes(part) && !isLeftOut(part, item)) {
        const text = this.#ofPart(part, named, depth + 1);
        name += part.isInline || part.computed.display === "contents" ? text : ` ${text} `;
      }
    }
    return name;
  }
}

/** @param {Item} item */
function tooltipOf({ element }) {
  const values = TOOLTIP_ATTRIBUTES.map((name) => attributeOf(element, name)?.trim() ?? "");
  const words = values.find((value) => value && !TOOLTIP_OPTION.test(value)) ?? "";
  return words.replace(/^title:([^;]*).*/s, "$1").replace(/<\/?[a-z][^<>]*>/gi, " ");
}

/** @type {(part: Item, parent: Item) => boolean} */
function isLeftOut(part, parent) {
  if (!part.pseudo && attributeOf(part.element, "aria-hidden") === "true") return true;
  // A hidden label that is pointed at still counts whole.
  return (
    part.computed.display === "none" ||
    (part.hidden === "invisible" && parent.hidden !== "invisible")
  );
}

/** @param {Item} item */
function ownAlternative({ element, tag, children }) {
  if (tag === "svg") return children.find((child) => child.tag === "title")?.text ?? "";
  if (element instanceof SVGUseElement) {
    const root = /** @type {Document} */ (Node.prototype.getRootNode.call(element));
    const symbol = root.getElementById?.(element.href.baseVal.trim().replace(/^#/, ""));
    return symbol?.querySelector(":scope > title")?.textContent ?? "";
  }
  if (matchesSelector(element, "img, area, input[type=image]"))
    return attributeOf(element, "alt") ?? "";
  if (!(element instanceof HTMLInputElement) || !/^(button|reset|submit)$/.test(element.type))
    return "";
  return element.value || { submit: "Submit", reset: "Reset" }[element.type] || "";
}
