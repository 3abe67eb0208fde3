// The DevTools snapshot knows what a script cannot: the boxes of pseudo-elements and of each line
// of text, the order of layers, click listeners and closed shadow roots. It lists the same nodes in
// the same order as the tree that is rendered, so the two are read side by side.

/** @import { View } from "./view.js" */
import { childNodesOf, localNameOf, openRoots, openShadowRootOf } from "../dom.js";
import { boundsMeet, boundsOf, hasArea } from "../geometry/shapes.js";
import { Item, Run } from "./item.js";
import { screenFilter } from "./on-screen.js";
import { holdsSecret } from "./secrets.js";

/**
 * @typedef {object} Snapshot
 * @property {number[]} parents
 * @property {number[]} types
 * @property {Record<number, string>} pseudos
 * @property {Record<number, string>} frames
 * @property {number[]} clickable
 * @property {number[]} layoutNodes
 * @property {number[][]} layoutBounds
 * @property {(string | null)[]} layoutTexts
 * @property {number[]} layers
 * @property {number[]} stackingContexts
 * @property {{layoutIndex: number[], bounds: number[][], start: number[], length: number[]}} textBoxes
 */

const UNPAINTED_TAGS = new Set(["head", "link", "meta", "noscript", "script", "style", "template"]);
const LEADING_PSEUDOS = ["marker", "checkmark", "before"];

/** @type {Map<Element, ShadowRoot>} */
export const closedRoots = new Map();

/** The document and its shadow roots, open or closed, each with its elements. */
export function knownRoots() {
  const roots = openRoots();
  for (const root of closedRoots.values()) roots.push([root, [...root.querySelectorAll("*")]]);
  return roots;
}

/** @param {number[]} owners */
function positionsByValue(owners) {
  /** @type {number[][]} */
  const positions = [];
  owners.forEach((owner, n) => {
    if (positions[owner]) positions[owner].push(n);
    else if (owner >= 0) positions[owner] = [n];
  });
  return positions;
}

export class TreeBuilder {
  /** @type {Item[]} */
  items = [];
  /** Whether the document has changed since the snapshot. */
  drifted = false;
  /** @type {Map<Item, number>} */
  #numbers = new Map();
  /** @type {Run["boxes"]} */
  #firstLetter = [];

  /**
   * @param {Snapshot} snapshot
   * @param {View} view
   */
  constructor(snapshot, view) {
    this.snapshot = snapshot;
    this.view = view;
    this.childrenOf = positionsByValue(snapshot.parents);
    this.layoutsOf = positionsByValue(snapshot.layoutNodes);
    this.textBoxesOf = positionsByValue(snapshot.textBoxes.layoutIndex);
    this.stacking = new Set(snapshot.stackingContexts);
    this.clickable = new Set(snapshot.clickable);
    this.isWanted = view.opening.isScreen ? screenFilter(snapshot, view) : null;

    const root = this.childrenOf[0]?.find((n) => snapshot.types[n] === Node.ELEMENT_NODE);
    const stack = root ? [this.#item(document.documentElement, null, null, root)] : [];
    for (let item = stack.pop(); item; item = stack.pop()) {
      item.index = item.last = this.items.push(item) - 1;
      if (!item.pseudo) this.#fill(item);
      for (const child of item.children.reverse()) stack.push(child);
    }
    for (const item of this.items.toReversed()) {
      if (item.parent) item.parent.last = Math.max(item.parent.last, item.last);
    }
  }

  /** @param {Item} item */
  numberOf(item) {
    return this.#numbers.get(item) ?? -1;
  }

  /** @type {(element: Element, pseudo: string | null, parent: Item | null, n: number) => Item} */
  #item(element, pseudo, parent, n) {
    const item = new Item(element, pseudo, parent, this.view);
    const layouts = this.layoutsOf[n] ?? [];
    this.#numbers.set(item, n);
    item.hasClickListener = this.clickable.has(n);
    item.frameId = this.snapshot.frames[n] ?? null;
    if (layouts.length) {
      item.bounds = this.view.fromDocument(this.snapshot.layoutBounds[layouts[0]]);
      item.layer = this.snapshot.layers[layouts[0]];
      item.stacks = this.stacking.has(layouts[0]);
    }
    for (const layout of pseudo ? layouts : []) {
      const text = this.snapshot.layoutTexts[layout];
      if (text !== null) item.content.push(this.#run(item, text, null, layout));
      else if (layout !== layouts[0] && /url\(/.test(item.style.content)) {
        item.generatedPicture = this.view.fromDocument(this.snapshot.layoutBounds[layout]);
      }
    }
    return item;
  }

  /** @param {Item} item */
  #fill(item) {
    const { element, content } = item;
    const { types, pseudos } = this.snapshot;
    const numbers = this.childrenOf[this.numberOf(item)] ?? [];
    /** @param {string} name */
    const pseudoNumber = (name) => numbers.find((n) => pseudos[n] === name);
    /** @param {string} name */
    const addPseudo = (name) => {
      const n = pseudoNumber(name);
      if (n) content.push(this.#item(element, `::${name}`, item, n));
    };

    const letter = this.layoutsOf[pseudoNumber("first-letter") ?? -1]?.at(-1);
    if (letter) this.#firstLetter = this.#run(item, "", null, letter).boxes;
    LEADING_PSEUDOS.forEach(addPseudo);

    const root = openShadowRootOf(element) ?? closedRoots.get(element);
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const nodes = assigned.length ? assigned : childNodesOf(root ?? element);
    const elements = numbers.filter((n) => types[n] === Node.ELEMENT_NODE && !pseudos[n]).reverse();
    const texts = numbers.filter((n) => types[n] === Node.TEXT_NODE).reverse();
    const isSecret = item.tag === "textarea" && holdsSecret(element);
    for (const node of nodes) {
      if (!(node instanceof Text || node instanceof Element)) continue;
      const n = (node instanceof Text ? texts : elements).pop() ?? -1;
      if (n < 0 && numbers.length) this.drifted = true;
      if (node instanceof Text) {
        if (!isSecret) content.push(this.#run(item, node.data, node, this.layoutsOf[n]?.[0]));
      } else if (this.layoutsOf[n] || !UNPAINTED_TAGS.has(localNameOf(node))) {
        const isWanted = this.isWanted?.(node, n) ?? true;
        content.push(isWanted ? this.#item(node, null, item, n) : new Run(" ", null));
      }
    }
    if (elements.length) this.drifted = true;
    if (root) this.#addUnslotted(item, root);
    addPseudo("after");
  }

  /** @type {(host: Item, root: ShadowRoot) => void} */
  #addUnslotted(host, root) {
    const slots = [...root.querySelectorAll("slot")];
    const slotted = new Set(slots.flatMap((slot) => slot.assignedElements?.() ?? []));
    for (const node of childNodesOf(host.element)) {
      if (node instanceof Element && !slotted.has(node) && !UNPAINTED_TAGS.has(localNameOf(node))) {
        host.content.push(this.#item(node, null, host, -1));
      }
    }
  }

  /** @type {(item: Item, text: string, node: Text | null, layout: number | undefined) => Run} */
  #run(item, text, node, layout) {
    const run = new Run(text, node);
    if (layout === undefined) return run;
    // The laid-out text lacks a ::first-letter, and can be longer after a change of case.
    const laidOut = this.snapshot.layoutTexts[layout] ?? "";
    const painted = node && laidOut.length > text.length ? text : laidOut;
    const skipped = Math.max(0, text.length - painted.length);
    if (skipped) run.boxes = this.#firstLetter.splice(0);
    const ownBoxesFrom = run.boxes.length;
    const { bounds, start, length } = this.snapshot.textBoxes;
    for (const n of this.textBoxesOf[layout] ?? []) {
      run.boxes.push({
        bounds: this.view.fromDocument(bounds[n]),
        text: painted.slice(start[n], start[n] + length[n]),
        start: skipped + start[n],
      });
    }
    if (item.inColumns || item.inSvg) remeasure(run.boxes.slice(ownBoxesFrom), node, item);
    return run;
  }
}

/**
 * The snapshot's lines know nothing of columns, or of the scale that SVG text is laid out at.
 * @type {(boxes: Run["boxes"], node: Text | null, item: Item) => void}
 */
function remeasure(boxes, node, item) {
  if (!node) {
    const { bounds } = item; // of a pseudo-element, whose text no range can reach
    if (bounds && boxes.length === 1 && !boundsMeet(boxes[0].bounds, bounds))
      boxes[0].bounds = bounds;
    return;
  }
  const range = new Range();
  for (const box of boxes.filter(({ bounds }) => hasArea(bounds))) {
    range.setStart(node, Math.min(box.start, node.length));
    range.setEnd(node, Math.min(box.start + box.text.length, node.length));
    const rects = [...range.getClientRects()].map((rect) => item.view.fromClient(rect));
    if (rects.some(hasArea)) box.bounds = boundsOf(rects.filter(hasArea));
  }
}
