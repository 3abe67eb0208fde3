// Paint order, as in appendix E of CSS 2.1. The order of layers is the browser's own.

import { Item, Run } from "../tree/item.js";

/** @typedef {{order: number}} Step */

/** What is painted in one go: a layer, a float, an inline block or a flex item. */
class Group {
  /** @type {Group[]} */
  layersBelow = [];
  /** @type {Step[]} */
  blocks = [];
  /** @type {Group[]} */
  floats = [];
  /** @type {(Step | Group)[]} */
  inlines = [];
  /** @type {Group[]} */
  layersAbove = [];

  /** @param {Item} item */
  constructor(item) {
    this.item = item;
  }

  /** @returns {(Step | Group)[]} */
  steps() {
    for (const layers of [this.layersBelow, this.layersAbove]) {
      layers.sort(
        (a, b) => a.item.inherited.depth - b.item.inherited.depth || a.item.layer - b.item.layer,
      );
    }
    const { item, layersBelow, blocks, floats, inlines, layersAbove } = this;
    return [item.backdrop, item, ...layersBelow, ...blocks, ...floats, ...inlines, ...layersAbove];
  }
}

/**
 * Number every box and run of text by when it is painted.
 * @param {Item} root
 */
export function findPaintOrder(root) {
  /** @type {(Step | Group)[]} */
  const stack = [groupAll(root)];
  let order = 0;
  for (let step = stack.pop(); step; step = stack.pop()) {
    if (step instanceof Group) for (const inner of step.steps().reverse()) stack.push(inner);
    else step.order = ++order;
  }
}

/** @param {Item} root */
function groupAll(root) {
  const outermost = new Group(root);
  /** @type {[part: Item | Run, group: Group, context: Group, inFlex: boolean][]} */
  const stack = [[root, outermost, outermost, false]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    let [part, group, context, inFlex] = next;
    if (part instanceof Run) {
      group.inlines.push(part);
      continue;
    }
    if (part.bounds && part !== root) {
      group = join(part, group, part.inherited.topLayer ? outermost : context, inFlex);
      if (part.stacks && group.item === part) context = group;
    }
    if (part.bounds) inFlex = /flex|grid|box/.test(part.computed.display);
    group.inlines.push(part.inside);
    const content = inFlex ? inFlexOrder(part.content) : part.content;
    for (const inner of content.toReversed()) stack.push([inner, group, context, inFlex]);
  }
  return outermost;
}

/**
 * Put an item where it is painted, and give the group that its content goes in.
 * @type {(item: Item, group: Group, context: Group, inFlex: boolean) => Group}
 */
function join(item, group, context, inFlex) {
  const { display, position } = item.computed;
  let place;
  if (item.inSvg) place = null;
  else if (item.stacks || position !== "static") {
    const isBelow = Number(item.computed["z-index"]) < 0 && (position !== "static" || inFlex);
    place = isBelow && !item.inherited.topLayer ? context.layersBelow : context.layersAbove;
  } else if (item.isInline) place = null;
  else if (!inFlex && item.style.cssFloat !== "none") place = group.floats;
  else if (inFlex || item.isReplaced || display.includes("inline")) place = group.inlines;
  if (!place) {
    (place === null ? group.inlines : group.blocks).push(item);
    return group;
  }
  const own = new Group(item);
  place.push(own);
  return own;
}

/** @param {(Item | Run)[]} content */
function inFlexOrder(content) {
  const ranked = content.map((part) => ({
    part,
    rank: part instanceof Item ? Number(part.style.order) : 0,
  }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ part }) => part);
}
