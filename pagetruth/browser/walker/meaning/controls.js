// The elements that a person can operate.

/** @import { Item } from "../tree/item.js" */
/** @import { Clicks } from "./clicks.js" */
/** @import { Visibility } from "../paint/visibility.js" */
import { attributeOf, matchesSelector, openShadowRootOf, selected } from "../dom.js";
import { areaOf, boundsMeet, boundsOf, heightOf, widthOf, within } from "../geometry/shapes.js";
import { closedRoots } from "../tree/build.js";
import { stateOf } from "./control-state.js";
import {
  buttonsAmong,
  faceOf,
  frameOf,
  isClear,
  isOnlyCaret,
  isPutAway,
  isToggleInput,
} from "./faces.js";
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
const LARGEST_DROP_ZONE = { width: 1300, height: 400 };
const OPENS_POPUP = `[tabindex]:not([tabindex^="-"]):is([role=menu], [aria-haspopup]:not([aria-haspopup=false]))`;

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
      const isWithin = item.parent?.control || insideControl.has(item.parent);
      if (isWithin && !(item.parent?.control && hangsOutside(item))) insideControl.add(item);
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
    const isOwnFirst = (item.tag === "label" || item.control) && control.role === "button";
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
    if (isTyped && this.#giveToFrame(input, role === "combobox")) return;
    if (!isPutAway(input) || (input.hidden === "covered" && !isToggleInput(input))) return;

    const face = isClear(input) ? faceOf(input, items) : null;
    const isOnTop = face !== null && this.clicks.reaches(input);
    const field = /** @type {HTMLInputElement} */ (input.element);
    const labels = [...(field.labels ?? [])]
      .flatMap((label) => this.itemOf.get(label) ?? [])
      .filter(
        (label) => !label.control && !(face && isUntouchable(label) && !isUntouchable(input)),
      );
    const points = (/** @type {Item} */ item) => this.pointers.points(item);
    let standIns = role === "button" ? buttonsAmong(labels, items, points) : [];
    if (isToggleInput(input)) standIns = labels;
    // A label that does not hold the face is a caption, like that of a native checkbox.
    if (face) standIns = standIns.filter((label) => face.parts.some((p) => label.contains(p)));
    if (!standIns.length) {
      const drawn = face && isOnTop ? buttonBeneath(input, face.parts) : null;
      // A button around the input stays what it is, though the input takes its clicks.
      if (drawn?.contains(input)) drawn.standsFor = input;
      else if (drawn) standIns = [drawn];
      else if (!isOnTop) standIns = this.#wrappersOf(input);
    }

    for (const item of standIns) {
      this.#standIn(item, input);
      item.mark = face && isToggleInput(input) ? boundsOf(face.region) : null;
    }
    if (face && !standIns.length && takesItsOwnClicks(input, face.parts, isOnTop)) {
      this.visibility.show(input, face.region, face.parts);
      const worded = face.parts.map((part) => (part.pseudo && part.parent) || part);
      if (input.control)
        input.control.name ||= worded.map((part) => this.names.of(part, role)).find(Boolean) ?? "";
    }
  }

  /** @type {(input: Item, isCombobox: boolean) => boolean} */
  #giveToFrame(input, isCombobox) {
    const combobox = input.parent?.closest(({ control }) => control?.role === "combobox");
    if (combobox?.control) combobox.control.name ||= input.control?.name ?? "";
    const frame = combobox ? null : frameOf(input, this.items, isCombobox);
    const isIdle = isOnlyCaret(input) || isUntouchable(input);
    if (frame) this.#standIn(frame, input);
    else if (!combobox || !isIdle) return false;
    input.hidden ??= "no_ink";
    return true;
  }

  /**
   * The element around a hidden input from which a script operates it, if there is one.
   * @param {Item} input
   */
  #wrappersOf(input) {
    const isPicker = matchesSelector(input.element, "[type=file]");
    if (!isPicker && !isToggleInput(input) && input.tag !== "select") return [];
    for (const wrapper of [input.parent, input.parent?.parent]) {
      if (!wrapper || wrapper.closest(({ control }) => control)) break;
      if (!isButtonSized(wrapper, isPicker ? LARGEST_DROP_ZONE : LARGEST_BUTTON)) break;
      const parts = this.items.slice(wrapper.index, wrapper.last + 1);
      const others = parts.filter((part) => part.control && !input.contains(part));
      if (others.some((other) => !other.hidden || other.tag === input.tag)) break;
      // A mark may point on its own. Beside another input, what points is a button of its own.
      const signs = isToggleInput(input) ? parts : [wrapper];
      const points = signs.some((part) => part !== input && this.pointers.startsAt(part));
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
      : item.hasClickListener && !holdsChart(item) && !this.#isCaption(item);
    if (!hasSign || item.frameId || item.tag === "video" || item.tag === "audio") return false;
    return (
      !item.closest((above) => above.tag === "label") &&
      !(/** @type {HTMLElement} */ (element).isContentEditable)
    );
  }

  /**
   * The caption of a control made by script listens, to pass on the focus as a label would.
   * @param {Item} item
   */
  #isCaption({ element }) {
    const id = attributeOf(element, "id");
    const named = id ? selected(document, `[aria-labelledby~="${CSS.escape(id)}"]`) : [];
    return named.some((other) => this.itemOf.get(other)?.control);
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
const isUntouchable = (item) => item.style.pointerEvents === "none";

/**
 * Like the open menu of a dropdown.
 * @param {Item} item
 */
function hangsOutside({ bounds, computed, parent }) {
  if (!bounds || !parent?.bounds || !/absolute|fixed/.test(computed.position)) return false;
  return bounds.top >= parent.bounds.bottom - 2 || bounds.bottom <= parent.bounds.top + 2;
}

/** @param {Item} item */
function isButtonSized({ bounds, hidden, parent }, largest = LARGEST_BUTTON) {
  if (!bounds || hidden || !parent?.parent) return false;
  return widthOf(bounds) <= largest.width && heightOf(bounds) <= largest.height;
}

/**
 * The button or link that is drawn for a clear input, which lies over most of it.
 * @type {(input: Item, face: Item[]) => Item | null}
 */
function buttonBeneath({ bounds }, face) {
  const drawn = face.map((part) => part.closest(({ control }) => control)).find(Boolean);
  if (!bounds || !drawn?.bounds || !/^(button|link)$/.test(drawn.control?.role ?? "")) return null;
  return areaOf(within([drawn.bounds], [bounds])) > areaOf([drawn.bounds]) / 2 ? drawn : null;
}

/**
 * Unlike the input that only holds a value for a form, beneath a control made by script.
 * @type {(input: Item, face: Item[], isOnTop: boolean) => boolean}
 */
function takesItsOwnClicks({ element, style, parent }, face, isOnTop) {
  if (style.pointerEvents === "none" && parent?.style.pointerEvents !== "none") return false;
  if (attributeOf(element, "aria-hidden") === "true") return false;
  if (isOnTop && !parent?.closest(({ control }) => control)) return true;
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
