// One walk of one frozen document.

/** @import { Snapshot } from "./tree/build.js" */
/** @import { Item } from "./tree/item.js" */
/** @import { Opening } from "./tree/view.js" */
import { isUpright, transformed } from "./geometry/boxes.js";
import { within } from "./geometry/shapes.js";
import { categoryOf } from "./meaning/categories.js";
import { Clicks } from "./meaning/clicks.js";
import { findControls } from "./meaning/controls.js";
import { mayHaveInternals } from "./meaning/internals.js";
import { findLigatures } from "./meaning/ligatures.js";
import { linksAmong } from "./meaning/links.js";
import { placeMapAreas } from "./paint/areas.js";
import { findVisibleBounds } from "./paint/bounds.js";
import { doubtFailedFonts } from "./paint/fonts.js";
import { doubtMissingGlyphs } from "./paint/glyphs.js";
import { findInherited } from "./paint/inherited.js";
import { visibleTextOf } from "./paint/lines.js";
import { findPaintOrder } from "./paint/order.js";
import { hasOverlay } from "./paint/overlay.js";
import { findShape, Visibility } from "./paint/visibility.js";
import { isLeftUnpainted } from "./settle/frames.js";
import { shortened } from "./strings.js";
import { describeAttributes } from "./tree/attributes.js";
import { TreeBuilder } from "./tree/build.js";
import { showsSecret } from "./tree/secrets.js";
import { StyleTable } from "./tree/style.js";
import { View } from "./tree/view.js";

export class Survey {
  /** @type {Item[]} Those of the report. */
  recorded = [];

  /**
   * @param {Snapshot} snapshot
   * @param {Opening} opening
   */
  constructor(snapshot, opening) {
    this.view = new View(opening);
    const tree = new TreeBuilder(snapshot, this.view);
    this.items = tree.items;
    this.drifted = tree.drifted;
    this.items.forEach(findInherited);
    if (this.items.length) findPaintOrder(this.items[0]);
    this.items.forEach(findShape);
    this.visibility = new Visibility(this.items);
    this.customItems = mayHaveInternals(this.items);
    /** Their numbers in the snapshot. */
    this.customNodes = this.customItems.map((item) => tree.numberOf(item));
  }

  /** The labels, once the doubts that can be settled have been. */
  report() {
    const { items, visibility } = this;
    for (const { index, last } of visibility.masked) {
      for (const item of items.slice(index, last + 1)) item.uncertain = "distorted";
    }
    placeMapAreas(items);
    const clicks = items.length ? new Clicks(items) : null;
    if (clicks) findControls(items, visibility, clicks);
    findLigatures(items);
    for (const item of items) item.category = categoryOf(item);
    for (const item of items.toReversed()) findVisibleBounds(item, visibility.doubts.has(item));
    doubtFailedFonts(items);
    doubtMissingGlyphs(items);
    for (const item of items.filter(showsSecret)) item.uncertain = "redacted";
    for (const item of items) {
      if (item.control)
        item.control.click = clicks?.pointOn(item)?.map((v) => this.view.inPixels(v)) ?? null;
    }

    // A pseudo-element with nothing to show, such as a clearfix, is not an element of the page.
    let recorded = items.filter((item) => !item.pseudo || item.text || item.paints);
    if (this.view.opening.isScreen) recorded = thoseOnScreen(recorded);
    this.recorded = recorded;
    const ids = new Map(recorded.map((item, id) => [item, id]));
    const table = new StyleTable();
    const frames = recorded.filter((item) => item.frameId && !item.hidden && item.seen.length);
    return {
      title: shortened(document.title, 1000),
      language: shortened(document.documentElement?.lang ?? "", 50),
      links: linksAmong(recorded.map((item) => item.element)),
      elements: recorded.map((item) =>
        this.#describe(item, item.parent && ids.get(item.parent), table),
      ),
      styles: table.styles,
      frames: frames.map((item) => ({
        element: ids.get(item),
        frameId: item.frameId,
        isUnpainted: isLeftUnpainted(item),
        opening: clicks && this.#openingOf(item, clicks),
      })),
      overlay: items.length > 0 && hasOverlay(items, visibility.allCovers),
      drifted: this.drifted,
    };
  }

  /**
   * The fields of `WalkedElement` in walk.py, in order.
   * @type {(item: Item, parent: number | null | undefined, table: StyleTable) => unknown[]}
   */
  #describe(item, parent, table) {
    const { view } = this;
    const lines = item.lines.flatMap((line) => (line.seen ? { line, seen: line.seen } : []));
    return [
      parent ?? null,
      item.tag.toWellFormed(),
      item.pseudo ? {} : describeAttributes(item.element),
      item.bounds && view.asBox(item.bounds),
      item.visibleBounds && view.asBox(item.visibleBounds),
      item.hidden ? 0 : Math.min(1, Math.max(0.001, Math.round(item.fraction * 1000) / 1000)),
      item.hidden,
      item.hidden ? null : item.uncertain,
      item.category,
      item.text.toWellFormed(),
      lines.map(({ seen }) => view.asBox(seen)),
      lines.map(({ line, seen }) =>
        item.isLigature ? "" : visibleTextOf(line, seen, item).toWellFormed(),
      ),
      item.control,
      table.add(item.computed),
      item.paints,
      lines.length ? item.ink : null,
    ];
  }

  /** @type {(frame: Item, clicks: Clicks) => Opening} */
  #openingOf(frame, clicks) {
    const { boxes } = frame;
    const { a, b, c, d } = boxes.toPage;
    const { left, top } = boxes.local("content-box");
    return {
      ...this.view.opening,
      toPage: [a, b, c, d, ...transformed([left, top], boxes.toPage)],
      region: within(frame.seen, boxes.rounded("content-box")),
      blockers: clicks.blockersOver(frame),
      uncertain: frame.uncertain ?? (isUpright(boxes.toPage) ? null : "distorted"),
    };
  }
}

/**
 * What shows or is covered, with its ancestors.
 * @param {Item[]} items
 */
function thoseOnScreen(items) {
  const kept = new Set(items.slice(0, 1));
  for (const item of items.toReversed()) {
    if (item.hidden && item.hidden !== "covered" && !kept.has(item)) continue;
    kept.add(item);
    if (item.parent) kept.add(item.parent);
  }
  return items.filter((item) => kept.has(item));
}
