// Turning a rendered document into one that stands alone, with nothing that its picture lacks.

/** @import { Declaration } from "./cascade.js" */
import { splitValue } from "../css.js";
import { allElements, openRoots, selected } from "../dom.js";
import { rectangle } from "../geometry/shapes.js";
import { Assets } from "./assets.js";
import { declarationsIn, winningRules } from "./cascade.js";
import { Pruning } from "./hidden.js";
import { shortenedTexts, stripAttributes } from "./markup.js";
import { Rules } from "./rules.js";
import { namesIn } from "./selectors.js";
import { blockOf, fontFacesOf, repairSelectors, sheetOf, variablesUsedBy } from "./sheet.js";

/**
 * @typedef {object} Order
 * @property {number[]} area width and height of the whole picture, in CSS pixels
 * @property {{tag: string, box: number[]} | null} section
 * @property {string} marker
 * @property {string[]} answered
 * @property {boolean} placeholders
 */

const SECTION_TOLERANCE = 3;

export const calls = {
  /**
   * As it was captured. What an animation leaves behind is written into the element.
   * @param {Record<string, string>} forced
   * @returns the page's zoom
   */
  async settle(forced) {
    for (const [selector, css] of Object.entries(forced)) {
      const { style } = /** @type {HTMLElement} */ (selected(document, selector)[0] ?? {});
      for (const declaration of style ? splitValue(css, ";") : [])
        style.cssText += `;${declaration}!important`;
    }
    for (const image of document.images) image.loading = "eager";
    for (const [root] of openRoots()) {
      for (const animation of root.getAnimations()) {
        const { fill, endTime } = animation.effect?.getComputedTiming() ?? {};
        try {
          if (endTime !== Infinity) animation.finish();
          if (/forwards|both/.test(fill ?? "")) animation.commitStyles();
        } catch {} // that of a pseudo-element cannot be
        animation.cancel();
      }
    }
    await Promise.allSettled([...document.images].map((image) => image.decode()));
    await document.fonts.ready;
    return visualViewport?.scale;
  },

  /** @param {Order} order */
  async standalone({ area, section, marker, answered, placeholders }) {
    const wanted = section && elementAt(section.tag, section.box);
    if (section && !wanted) return null;
    const pruning = new Pruning(rectangle(0, 0, area[0], area[1]), wanted);
    const assets = new Assets(marker, answered);
    const drawings = await detachAssets(pruning, assets, placeholders);

    // All is read before anything changes.
    const { kept } = pruning;
    const roots = [];
    for (const [root] of openRoots()) {
      if (root instanceof ShadowRoot && !kept.has(root.host)) continue;
      const rules = await new Rules().read(root);
      roots.push({ root, rules, matches: winningRules(root, rules.rules, kept) });
    }
    const inline = new Map([...kept].map((element) => [element, inlineOf(element, pruning)]));
    const declarations = [
      ...roots.flatMap(({ matches }) => matches.flatMap(({ won }) => [...won])),
      ...[...inline.values()].flat(),
    ];
    const variables = variablesUsedBy(declarations);
    const families = familiesOf(kept);
    const faces = roots.flatMap(({ rules }) => fontFacesOf(rules, families, assets));
    const texts = shortenedTexts(kept);
    const taken = new Set(allElements().flatMap((element) => [...element.classList]));

    pruning.apply();
    for (const [svg, image] of drawings) svg.append(image);
    for (const [node, text] of texts) node.data = text;
    let count = 0;
    const newName = () => {
      while (taken.has(`s${count}`)) count++;
      return `s${count++}`;
    };
    for (const { root, matches } of roots) repairSelectors(root, matches, newName);
    const selectors = roots.flatMap(({ matches }) =>
      matches.map(({ rule, subject, elements }) => (elements ? subject : rule.selector)),
    );
    const values = declarations.map(({ value }) => value).join();
    const drawn = [...kept].filter((e) => e instanceof SVGSVGElement).map((svg) => svg.outerHTML);
    const names = new Set([
      ...selectors.flatMap(namesIn),
      ...(values.match(/attr\([\w-]+/g) ?? []),
      ...(`${values}${drawn}`.match(/#[\w-]+/g) ?? []),
    ]);
    for (const element of allElements()) {
      stripAttributes(element, names);
      const block = blockOf(inline.get(element) ?? [], variables, (css) => assets.inCss(css));
      element.removeAttribute("style");
      if (block) element.setAttribute("style", block);
    }
    for (const { root, matches, rules } of roots) {
      repairSelectors(root, matches, newName);
      const own = [...(root === document ? faces : []), sheetOf(matches, rules, variables, assets)];
      const style = document.createElement("style");
      style.append(own.join("\n").replaceAll("</", "<\\/"));
      if (style.textContent) (root instanceof ShadowRoot ? root : document.head).append(style);
    }
    return { html: serialised(), assets: assets.all };
  },
};

/** @type {(tag: string, box: number[]) => Element | null} */
function elementAt(tag, [, top, width, height]) {
  const isNear = (/** @type {Element} */ element) => {
    const now = element.getBoundingClientRect();
    const errors = [now.top - top, now.width - width, now.height - height];
    return errors.every((error) => Math.abs(error) <= SECTION_TOLERANCE);
  };
  return [...document.getElementsByTagName(tag)].find(isNear) ?? null;
}

/** @type {(pruning: Pruning, assets: Assets, isSizeLost: boolean) => Promise<Map<Element, Element>>} */
async function detachAssets(pruning, assets, isSizeLost) {
  const drawings = new Map();
  for (const element of allElements()) element.removeAttribute("data-source");
  for (const element of pruning.kept) {
    pruning.pin(element, assets.detach(element, isSizeLost));
    const isDrawing = element instanceof SVGSVGElement && !element.ownerSVGElement;
    const isShown = isDrawing && element.clientWidth * element.clientHeight > 0;
    const image = isDrawing && isShown && (await assets.extract(element));
    if (image) drawings.set(element, image);
    if (image || (isDrawing && !isShown && !element.querySelector("filter, clipPath")))
      pruning.empty(element);
  }
  return drawings;
}

/** @type {(element: Element, pruning: Pruning) => Declaration[]} */
function inlineOf(element, pruning) {
  const { style } = /** @type {HTMLElement} */ (element);
  const own = style?.length ? declarationsIn(style, () => getComputedStyle(element)) : [];
  const pinned = pruning.pinned.get(element) ?? {};
  const isForced = pruning.section !== null && element.contains(pruning.section);
  return [
    ...own.filter(({ name }) => !(name in pinned)),
    ...Object.entries(pinned).map(([name, value]) => ({
      name,
      value,
      longhands: [],
      isImportant: isForced,
    })),
  ];
}

/** @param {Set<Element>} elements */
function familiesOf(elements) {
  const families = new Set();
  for (const element of elements) {
    for (const pseudo of ["", "::before", "::after"]) {
      const { fontFamily, content } = getComputedStyle(element, pseudo);
      if (!pseudo || content !== "none") families.add(fontFamily.toLowerCase());
    }
  }
  return [...families].join();
}

function serialised() {
  const html = document.documentElement;
  const shadowRoots = openRoots().flatMap(([root]) => (root instanceof ShadowRoot ? root : []));
  const charset = document.createElement("meta");
  charset.setAttribute("charset", "utf-8");
  document.head.prepend(charset);
  // Old doctypes lay pictures in tables out differently.
  const { doctype } = document;
  const opening = /** @type {Element} */ (html.cloneNode()).outerHTML.replace(/<\/html>$/, "");
  const first = doctype ? new XMLSerializer().serializeToString(doctype) : "";
  return `${first}${opening}${html.getHTML({ shadowRoots })}</html>`.toWellFormed();
}
