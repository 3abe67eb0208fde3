// The elements that a person can operate.

/** @import { Item } from "../tree/item.js" */
/** @import { Clicks } from "./clicks.js" */
/** @import { Visibility } from "../paint/visibility.js" */
import { attributeOf, matchesSelector, openShadowRootOf } from "../dom.js";
import { boundsMeet, boundsOf, heightOf, widthOf, within } from "../geometry/shapes.js";
import { closedRoots } from "../tree/build.js";
import { stateOf } from "./control-state.js";
import { buttonsAmong, faceOf, frameOf, isClear, isPutAway, isToggleInput } from "./faces.js";
import { Names } from "./names.js";
import { Pointers } from "./pointer.js";
import { INTERACTIVE_ROLES, isEditedPage, roleOf } from "./roles.js";

/**
 * @typedef {object} Control
 * @property {string} role
 * @property {string} name
 * @property {Record<string, boolean | string>} state
 * @property {number[] | null} click
 */

/** Anything larger that takes clicks is a card or a whole view. */
const LARGEST_BUTTON = { width: 700, height: 130 };
const OPENS_POPUP = `[aria-haspopup]:not([aria-haspopup=false])[tabindex]:not([tabindex^="-"])`;

/** @type {(items: Item[], visibility: Visibility, clicks: Clicks) => void} */
export function findControls(items, visibility, clicks) {
  new ControlFinder(items, visibility, clicks).findAll();
}

class ControlFinder {
  /** @type {Set<Item>} Those that a visible control is a part of. */
  #aroundControl = new Set();

  /**
   * @param {Item[]} items
   * @param {Visibility} visibility
   * @param {Clicks} clicks
   */
  constructor(items, visibility, clicks) {
    this.items = items;
    this.visibility = visibility;
    this.clicks = clicks;
    const elements = items.filter((item) => !item.pseudo);
    this.itemOf = new Map(elements.map((item) => [item.element, item]));
    this.names = new Names(this.itemOf);
    const roots = elements.flatMap(({ element }) => openShadowRootOf(element) ?? []);
    this.pointers = new Pointers([document, ...roots, ...closedRoots.values()]);
  }

  findAll() {
    const { items } = this;
    for (const item of items) {
      const role = roleOf(item);
      if (role && INTERACTIVE_ROLES.has(role)) this.#make(item, role);
    }
    for (const item of items.filter(({ control }) => control)) {
      if (isEditedPage(item)) this.#fillFrame(item);
      else if (/^(button|input|select|textarea)$/.test(item.tag)) this.#findStandIn(item);
    }

    const insideControl = new Set();
    for (const item of items) {
      if (item.parent?.control || insideControl.has(item.parent)) insideControl.add(item);
    }
    for (const item of items.toReversed()) {
      if (!item.control && !insideControl.has(item) && this.#actsAsButton(item)) {
        this.names.popups = this.#popupsIn(item);
        // To Chromium an anchor that listens for clicks is a link, though it has no address.
        this.#make(item, item.tag === "a" && item.hasClickListener ? "link" : "button");
      }
      if (item.control) this.#noteAround(item);
    }
  }

  /** @type {(item: Item, role: string) => void} */
  #make(item, role) {
    item.control = { role, name: this.names.of(item, role), state: stateOf(item), click: null };
  }

  /** @type {(item: Item, input: Item) => void} */
  #standIn(item, input) {
    const control = /** @type {Control} */ (input.control);
    const own = () => this.names.of(item, control.role);
    const isOwnFirst = item.tag === "label" && control.role === "button";
    item.control = { ...control, name: isOwnFirst ? own() || control.name : control.name || own() };
    item.standsFor = input;
  }

  /**
   * Give a native control that cannot be seen to what a visitor sees of it.
   * @param {Item} input
   */
  #findStandIn(input) {
    const { items } = this;
    const role = input.control?.role ?? "";
    const isTyped = /^(input|textarea)$/.test(input.tag) && /^(combo|search|text)box$/.test(role);
    const frame = isTyped && frameOf(input, items, role === "combobox");
    if (frame && !frame.closest(({ control }) => control?.role === "combobox")) {
      this.#standIn(frame, input);
      input.hidden ??= "no_ink";
      return;
    }
    if (!isPutAway(input) || (input.hidden === "covered" && !isToggleInput(input))) return;

    const face = isClear(input) ? faceOf(input, items) : null;
    const field = /** @type {HTMLInputElement} */ (input.element);
    const labels = [...(field.labels ?? [])]
      .flatMap((label) => this.itemOf.get(label) ?? [])
      .filter((label) => !label.control);
    const points = (/** @type {Item} */ item) => this.pointers.points(item);
    let standIns = role === "button" ? buttonsAmong(labels, items, points) : [];
    if (isToggleInput(input)) standIns = labels;
    // A label that does not hold the face is a caption, like that of a native checkbox.
    if (face) standIns = standIns.filter((label) => face.parts.some((p) => label.contains(p)));
    if (!standIns.length && isToggleInput(input) && !(face && this.clicks.reaches(input)))
      standIns = this.#wrappersOf(input);

    for (const item of standIns) {
      this.#standIn(item, input);
      item.mark = face && isToggleInput(input) ? boundsOf(face.region) : null;
    }
    if (face && !standIns.length && takesItsOwnClicks(input, face.parts))
      this.visibility.show(input, face.region, face.parts);
  }

  /**
   * The element around a hidden checkbox that a script switches it from, if there is one.
   * @param {Item} input
   */
  #wrappersOf(input) {
    for (const wrapper of [input.parent, input.parent?.parent]) {
      if (!wrapper || wrapper.closest(({ control }) => control) || !isButtonSized(wrapper)) break;
      const parts = this.items.slice(wrapper.index, wrapper.last + 1);
      if (parts.some((part) => part.control && part !== input)) break;
      const points = parts.some((part) => part !== input && this.pointers.startsAt(part));
      if (wrapper.hasClickListener || points) return [wrapper];
    }
    return [];
  }

  /**
   * A frame whose document can be edited is one field, however little has been written in it.
   * @param {Item} body
   */
  #fillFrame(body) {
    if (window === top || body.hidden === "not_rendered") return;
    const region = within([body.view.viewport], body.view.opening.region);
    this.visibility.show(body, region, []);
    this.clicks.addBeneathAll(body, region);
    if (body.control) body.control.name ||= frameElement?.getAttribute("title") ?? "";
  }

  /** @param {Item} item */
  #actsAsButton(item) {
    const { element } = item;
    if (item.pseudo || item.inSvg || !isButtonSized(item) || this.#aroundControl.has(item))
      return false;
    if (matchesSelector(element, OPENS_POPUP)) return true;
    // Frameworks listen at the root, so the cursor is often the only sign.
    const hasSign = this.pointers.points(item)
      ? item.hasClickListener || this.pointers.startsAt(item)
      : item.hasClickListener && !holdsChart(item);
    if (!hasSign || item.frameId || item.tag === "video" || item.tag === "audio") return false;
    return (
      !item.closest((above) => above.tag === "label") &&
      !(/** @type {HTMLElement} */ (element).isContentEditable)
    );
  }

  /**
   * A dropdown holds its menu, but that is hidden or hangs outside it.
   * @param {Item} control
   */
  #noteAround(control) {
    const { bounds, hidden } = control;
    if (hidden && !/^(covered|empty)$/.test(hidden)) return;
    let floats = false;
    for (let item = control; item.parent && !this.#aroundControl.has(item.parent); ) {
      floats ||= /absolute|fixed/.test(item.computed.position);
      item = item.parent;
      const isOutside = floats && bounds && item.bounds && !boundsMeet(bounds, item.bounds);
      if (isOutside && isButtonSized(item)) return;
      this.#aroundControl.add(item);
    }
  }

  /**
   * The open menus within a dropdown, whose words are not its name.
   * @param {Item} item
   */
  #popupsIn(item) {
    const inner = this.items.slice(item.index + 1, item.last + 1);
    const floating = inner.filter((part) => /absolute|fixed/.test(part.computed.position));
    return floating.filter((part) => inner.some((other) => other.control && part.contains(other)));
  }
}

/** @param {Item} item */
function isButtonSized({ bounds, hidden, parent }) {
  if (!bounds || hidden || !parent?.parent) return false;
  return widthOf(bounds) <= LARGEST_BUTTON.width && heightOf(bounds) <= LARGEST_BUTTON.height;
}

/**
 * Unlike the input that only holds a value for a form, beneath a control made by script.
 * @type {(input: Item, face: Item[]) => boolean}
 */
function takesItsOwnClicks({ element, style, parent }, face) {
  if (style.pointerEvents === "none" && parent?.style.pointerEvents !== "none") return false;
  if (attributeOf(element, "aria-hidden") === "true") return false;
  return !face.some((part) => part.closest(({ control }) => control));
}

/**
 * Charts and maps listen for clicks too.
 * @type {(item: Item, depth?: number) => boolean}
 */
function holdsChart({ tag, bounds, children }, depth = 3) {
  if (tag === "svg" || tag === "canvas") return bounds !== null && widthOf(bounds) > 64;
  return depth > 0 && children.some((child) => holdsChart(child, depth - 1));
}
