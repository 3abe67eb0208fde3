// The style sheet of a document that has lost its hidden parts.

/** @import { Assets } from "./assets.js" */
/** @import { Declaration, Match } from "./cascade.js" */
/** @import { Rules } from "./rules.js" */
import { selected } from "../dom.js";
import { declarationsIn } from "./cascade.js";
import { namesIn, selectorOfClass } from "./selectors.js";

const LONGEST_SELECTOR = 48;
const SELECTABLE = new Set(["[type", "[dir", "[lang", "[disabled", "[open", "[multiple", "[role"]);

/**
 * A rule that no longer selects the same elements gets a class of its own. So does one whose
 * selector is longer than that would be.
 * @type {(root: Document | ShadowRoot, matches: Match[], newName: () => string) => void}
 */
export function repairSelectors(root, matches, newName) {
  /** @type {Map<string, string>} */
  const given = new Map();
  const numbers = new Map(selected(root, "*").map((element, number) => [element, number]));
  for (const match of matches) {
    const { elements, subject, pseudo } = match;
    if (!elements) continue;
    const now = new Set(selected(root, subject));
    const isSame =
      elements.every((element) => now.has(element)) &&
      (pseudo ? now.size >= elements.length : now.size === elements.length);
    const isFragile = namesIn(subject).some((name) => name[0] === "[" && !SELECTABLE.has(name));
    const replacement = selectorOfClass("xxx", match.specificity).length + 8 * elements.length;
    const isLong = subject.length > Math.max(LONGEST_SELECTOR, 2 * replacement);
    if (isSame && !isFragile && !isLong) continue;
    const key = elements.map((element) => numbers.get(element)).join();
    const name = given.get(key) ?? newName();
    given.set(key, name);
    for (const element of elements) element.classList.add(name);
    match.subject = selectorOfClass(name, match.specificity);
  }
}

/**
 * The custom properties that the declarations use, directly or through others.
 * @param {Declaration[]} declarations
 */
export function variablesUsedBy(declarations) {
  const byName = Map.groupBy(declarations, ({ name }) => (name.startsWith("--") ? name : ""));
  const used = new Set([""]);
  for (const name of used) {
    for (const { value } of byName.get(name) ?? [])
      for (const [found] of value.matchAll(/--[^\s,)]+/g)) used.add(found);
  }
  return used;
}

/** @type {(declarations: Declaration[], variables: Set<string>, rewrite: (css: string) => string) => string} */
export function blockOf(declarations, variables, rewrite) {
  return declarations
    .filter(({ name }) => !name.startsWith("--") || variables.has(name))
    .map(({ name, value, isImportant }) => {
      const short = compact(rewrite(value)) || " ";
      return `${name}:${name.includes("--") ? short : withoutUnits(name, short)}${isImportant ? "!important" : ""}`;
    })
    .join(";");
}

/** @param {string} value */
function compact(value) {
  const hex = (/** @type {string} */ n) => Number(n).toString(16).padStart(2, "0");
  return value.replace(
    /"(?:\\.|[^"\\])*"|'[^']*'|rgb\((\d+), (\d+), (\d+)\)|,\s+/g,
    (whole, red, green, blue) => {
      if (!red) return whole[0] === "," ? "," : whole;
      return `#${[red, green, blue].map(hex).join("")}`.replace(/^#(.)\1(.)\2(.)\3$/, "#$1$2$3");
    },
  );
}

/** @type {(name: string, value: string) => string} */
function withoutUnits(name, value) {
  return name === "flex" || /["']|(calc|min|max|clamp|var)\(/.test(value)
    ? value
    : value.replace(/(^|[ ,(])0px/g, "$10");
}

/** @type {(matches: Match[], rules: Rules, variables: Set<string>, assets: Assets) => string} */
export function sheetOf(matches, rules, variables, assets) {
  const lines = [];
  for (const group of Map.groupBy(matches, ({ rule }) => rule.style).values()) {
    const { declarations, rule } = group[0];
    const won = declarations.filter((each) => group.some((match) => match.won.has(each)));
    const block = blockOf(won, variables, (css) => assets.inCss(css, rule.base));
    const selectors = group.map(({ subject, pseudo }) =>
      `${subject}${pseudo}`.replace(/^\*:/, ":"),
    );
    const css = `${[...new Set(selectors)]}{${block}}`;
    if (block) lines.push(rule.wrappers.reduceRight((inner, outer) => `${outer}{${inner}}`, css));
  }
  const text = lines.join("");
  const definitions = rules.definitions.filter(({ name }) => text.includes(name));
  const order =
    rules.layers.size && text.includes("@layer") ? [`@layer ${[...rules.layers]};`] : [];
  return [...order, ...definitions.map((rule) => rule.cssText), ...lines].join("\n");
}

/**
 * The faces that were loaded for a family that is still in use.
 * @type {(rules: Rules, families: string, assets: Assets) => string[]}
 */
export function fontFacesOf(rules, families, assets) {
  const faces = rules.fonts.flatMap(({ style, base }) => {
    const family = style.getPropertyValue("font-family").replaceAll('"', "").toLowerCase();
    const sources = style.getPropertyValue("src").match(/url\("[^"]*"\)|local\([^)]*\)/g) ?? [];
    const isLoaded = [...document.fonts].some(
      (face) =>
        face.status === "loaded" && face.family.replaceAll('"', "").toLowerCase() === family,
    );
    if (!isLoaded || !families.includes(family)) return [];
    const files = sources.filter((source) => source.startsWith("url"));
    const loaded = files.values().map((source) => assets.inCss(source, base));
    const src = files.length ? loaded.find((source) => source !== "none") : sources[0];
    const others = declarationsIn(style, () => style).filter(({ name }) => name !== "src");
    const ranges = others.filter(({ name }) => name !== "unicode-range");
    const isOnly = rules.fonts.every(
      (other) => other.style === style || other.style.fontFamily !== style.fontFamily,
    );
    const block = blockOf(isOnly ? ranges : others, new Set(), String);
    return src ? `@font-face{${block};src:${src}}` : [];
  });
  return [...new Set(faces)];
}
