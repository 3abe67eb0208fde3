// The elements of a walked screen or page that may open something, and how likely that is.

/** @import { Survey } from "../survey.js" */
/** @import { Item } from "../tree/item.js" */
import { allWithin, attributeOf, clientRectOf, matchesSelector, selfAndAbove } from "../dom.js";
import { heightOf, widthOf } from "../geometry/shapes.js";
import { AD_NAME, CLOSER_NAME, CLOSES } from "../overlays/popup-words.js";
import { anyFolded, folded } from "../overlays/words.js";
import { declaresOpening, MENU_WORDS } from "./declared.js";
import { isUnfitToPress, mayHarm, namingWordsOf, setsSomething } from "./harm.js";
import { listens, namesTip, panelOf, revealsOnHover } from "./hints.js";
import { kindsOf } from "./kinds.js";
import { numberOf } from "./nodes.js";
import { isOutOfFlow, panelOfToggle, toggleOf } from "./toggles.js";

const [SURE, LIKELY, POSSIBLE] = [2, 1, 0];
const LARGEST_OPENER = { width: 1400, height: 160 };
const MAX_OPENERS = 400;
const HEADER_HEIGHT = 160;
const LANDMARKS = "header, nav, footer, [role=banner], [role=navigation], [role=contentinfo]";
const FURNITURE_NAME = /\b(header|masthead|nav|navbar|topbar|footer)\b/;
const SLIDE_CONTROL =
  /\b(prev|previous|next|slick|swiper|owl|splide|carousel|slide|pagination|play|pause|mute|scroll|to top|skip)\b/;
const MENU_WORD = anyFolded(MENU_WORDS);
const TEXT_FIELD = "input:is(:not([type]), [type=text], [type=search], [type=tel]), [role=textbox]";
const NATIVE = `select, option, textarea, [type=date], [type=time], [type=month], [type=color], [type=range],
  [type=number], [type=email], [type=password], [type=url]`;
const IS_OPEN = "[aria-selected=true], details[open] > summary, :disabled";

/** @type {[widget: string, selector: string, name: RegExp][]} The first that fits is the guess. */
const GUESSES = [
  ["date_picker", "[data-date-format]", /\b(date|datepicker|calendar|flatpickr|check in)\b/],
  ["tab", "[role=tab], [data-toggle=tab], [data-bs-toggle=tab]", /\btabs?\b/],
  ["select", "[role=combobox], [aria-haspopup=listbox]", /\b(select|chosen|choices|combobox)\b/],
  [
    "dialog",
    "[aria-haspopup=dialog], [data-toggle=modal], [data-bs-toggle=modal], [commandfor]",
    /\b(modal|dialog|popup|lightbox|fancybox|search)\b/,
  ],
  ["popover", "[popovertarget], [data-toggle=popover], [data-bs-toggle=popover]", /\bpopover\b/],
  [
    "menu",
    "[aria-haspopup=menu], [aria-haspopup=true], [data-toggle=dropdown], [data-bs-toggle=dropdown]",
    /burger|\b(dropdown|drawer|offcanvas|toggler?|bars)\b|\b(menu|nav) (btn|button|icon|trigger|open)/,
  ],
  ["accordion", "summary, [aria-expanded=false]", /\b(accordion|collaps\w+|faq|expand\w*)\b/],
];

/** @param {Survey} survey */
export function findOpeners(survey) {
  // A click on an advertisement costs someone money.
  if (window !== top && AD_NAME.test(`${location.href} ${window.name}`)) return [];
  const inControl = new Set();
  const aroundControl = new Set();
  for (const item of survey.items.toReversed()) {
    if (item.control?.click || aroundControl.has(item)) aroundControl.add(item.parent);
  }
  const found = [];
  for (const item of survey.items) {
    if (item.parent && (item.parent.control || inControl.has(item.parent))) inControl.add(item);
    const bounds = item.pseudo || item.inSvg || !item.parent?.parent ? null : item.visibleBounds;
    if (!bounds || (inControl.has(item) && !item.control) || found.length >= MAX_OPENERS) continue;
    if (widthOf(bounds) > LARGEST_OPENER.width || heightOf(bounds) > LARGEST_OPENER.height)
      continue;
    // A row as wide as the page is no button, but it may unfold all the same.
    const points = item.style.cursor === "pointer" && item.parent?.style.cursor !== "pointer";
    const isRow = !item.control && (points || item.hasClickListener) && !aroundControl.has(item);
    if (isRow) inControl.add(item);
    const opener = item.control || isRow ? asControl(item) : asHoverSpot(item);
    if (opener && !isAdvertisement(item, opener.name))
      found.push({ ...opener, ...placeOf(item), node: numberOf(item.element) });
  }
  return found;
}

/** @param {Item} item */
function asControl(item) {
  const { element } = item;
  const { name, click } = item.control ?? { name: wordsOf(item), click: true };
  // The lists of native controls are windows of their own, which no screenshot shows.
  if (!click || matchesSelector(element, `${IS_OPEN}, ${NATIVE}`)) return null;
  const words = allWithin(element, 4).map(namingWordsOf).join(" ");
  if (SLIDE_CONTROL.test(`${words} ${name.length < 24 ? name.toLowerCase() : ""}`)) return null;
  if (CLOSES.test(folded(name)) || CLOSER_NAME.test(attributeOf(element, "class") ?? ""))
    return null;

  const furniture = furnitureAround(item);
  const toggle = toggleOf(element);
  if (toggle?.type === "radio" && toggle.checked) return null;
  const toggled = toggle && panelOfToggle(toggle);
  const panel = toggled ?? (isLogo(element) ? null : panelOf(element));
  if (!panel && matchesSelector(element, "[aria-expanded=true]")) return null;
  const field = element instanceof HTMLLabelElement && element.control ? element.control : element;
  if (matchesSelector(field, NATIVE)) return null;
  const sure = GUESSES.find(([, selector]) => matchesSelector(field, selector));
  const around = `${words} ${item.parent ? namingWordsOf(item.parent.element) : ""}`;
  const isMenu = name.length < 30 && MENU_WORD.test(folded(name));
  const named = isMenu ? ["menu"] : GUESSES.find(([, , pattern]) => pattern.test(around));
  const isField = matchesSelector(field, TEXT_FIELD);
  const isInHeader = furniture !== null && clientRectOf(element).top < HEADER_HEIGHT;
  const hovers = isField ? null : hoverSign(item, panel, isInHeader);
  let presses = isField
    ? Boolean(sure || named?.[0] === "date_picker" || matchesSelector(field, "[readonly]")) ||
      listens(field, "focus")
    : !leadsAway(element, Boolean(sure || (panel && furniture))) &&
      !isUnfitToPress(element) &&
      !setsSomething(element, name);
  const isToggleButton = matchesSelector(element, "[aria-pressed]") && !(sure || named || panel);
  if (isToggleButton && !furniture) presses = false;
  if (!(presses || hovers !== null)) return null;
  // The name of a field or a select, such as "Favourite fruit", is no command.
  if (mayHarm(element, isField || matchesSelector(element, "[role=combobox]") ? "" : name)) {
    // A header's "Buy" or "Book" may be only the title of a menu, which the pointer alone opens.
    if (!(isInHeader && hovers === SURE)) return null;
    presses = false;
  }

  const isLikely = named || panel || (isInHeader && !name) || toggle;
  const byStyle =
    toggled && (isOutOfFlow(toggled) ? "menu" : toggle.type === "radio" ? "tab" : null);
  const byPlace = furniture ? "menu" : panel ? "accordion" : "dialog";
  const guess = sure?.[0] ?? named?.[0] ?? byStyle ?? byPlace;
  return {
    name,
    ...kindsOf(item, name, panel, furniture !== null),
    hasOnlyTip: hasOnlyTip(element, panel, isInHeader),
    guess: isInHeader && guess === "accordion" ? "menu" : presses || furniture ? guess : "tooltip",
    odds: Math.max(
      presses ? (sure || toggled ? SURE : isLikely ? LIKELY : POSSIBLE) : 0,
      hovers ?? 0,
    ),
    hovers: hovers !== null,
    presses,
    isDeclared: declaresOpening(field, name),
  };
}

/**
 * Whether the pointer can be expected to bring a tooltip and no more.
 * @type {(element: Element, panel: Element | null, isInHeader: boolean) => boolean}
 */
const hasOnlyTip = (element, panel, isInHeader) =>
  namesTip(element) && !(panel && (isInHeader || revealsOnHover(element)));

/** @param {Element} element */
const isLogo = (element) =>
  element instanceof HTMLAnchorElement && /\b(logo|brand)\b/.test(namingWordsOf(element));

/** @type {(item: Item, name: string) => boolean} */
function isAdvertisement(item, name) {
  const isNamed = (/** @type {Item} */ above) =>
    above.parent?.parent &&
    above.last - above.index < 200 &&
    AD_NAME.test(namingWordsOf(above.element));
  return (window !== top && !name) || item.closest(isNamed) !== null;
}

/** @type {(item: Item) => string} */
function wordsOf({ text, children }) {
  return [text, ...children.filter((child) => !child.hidden).map(wordsOf)].join(" ").trim();
}

/**
 * No control, but something that the pointer may wake, such as a term with a tooltip.
 * @param {Item} item
 */
function asHoverSpot(item) {
  const { element } = item;
  if (item.children.some((child) => child.control?.click)) return null; // that one stands for it
  const panel = item.children.length || item.text ? panelOf(element) : null;
  const floating = panel && isOutOfFlow(panel) ? panel : null;
  const odds = hoverSign(item, floating, false) ?? (floating && item.text ? POSSIBLE : null);
  if (odds === null || mayHarm(element, item.text)) return null;
  const furniture = furnitureAround(item);
  const guess = furniture ? "menu" : "tooltip";
  return {
    name: item.text,
    ...kindsOf(item, item.text, panel, furniture !== null),
    hasOnlyTip: hasOnlyTip(element, panel, false),
    guess,
    odds,
    hovers: true,
    presses: false,
    isDeclared: declaresOpening(element, item.text),
  };
}

/** @type {(item: Item, panel: Element | null, isInHeader: boolean) => number | null} the odds */
function hoverSign({ element, parent, style, control }, panel, isInHeader) {
  const holders = control && parent ? [element, parent.element] : [element];
  const isSmall = (/** @type {Element} */ e) => clientRectOf(e).height <= LARGEST_OPENER.height;
  const isStyled = holders.some((e) => revealsOnHover(e) && isSmall(e));
  if (panel && (isStyled || isInHeader)) return SURE;
  if (namesTip(element) || (style.cursor === "help" && parent?.style.cursor !== "help"))
    return LIKELY;
  if (holders.some((e) => isSmall(e) && listens(e, "hover")))
    return panel || isInHeader ? LIKELY : POSSIBLE;
  const isMarked = matchesSelector(element, "[aria-haspopup], [aria-expanded], [aria-describedby]");
  if (isInHeader && isMarked) return LIKELY;
  const hangs = control && panel && getComputedStyle(panel).position === "absolute";
  return isStyled || hangs || (control && isMarked && !isInHeader && !panel) ? POSSIBLE : null;
}

/**
 * A link to another page, or to a place in this one.
 * @type {(element: Element, isMarked: boolean) => boolean}
 */
function leadsAway(element, isMarked) {
  const link = selfAndAbove(element).find((e) => matchesSelector(e, "a[href], area[href]"));
  const href = link ? (attributeOf(link, "href") ?? "").trim() : "";
  if (!link || isMarked || /^(#!?|javascript:.*)?$/i.test(href)) return false;
  return !(href.startsWith("#") && panelOf(link));
}

/**
 * The header, footer or bar that a site repeats on its pages.
 * @param {Item} item
 */
function furnitureAround(item) {
  const found = item.closest(
    ({ element, parent, computed }) =>
      parent?.parent &&
      (matchesSelector(element, LANDMARKS) ||
        computed.position === "fixed" ||
        (element !== item.element && FURNITURE_NAME.test(namingWordsOf(element)))),
  );
  const isOfContent = found?.closest(({ tag }) => tag === "main" || tag === "article");
  const isShell = found && found.last - found.index > 1500;
  return found && !isOfContent && !isShell ? found.element : null;
}

/**
 * Its point in the screenshot's pixels, and in those of its own viewport.
 * @param {Item} item
 */
export function placeOf({ control, visibleBounds, view }) {
  const { left = 0, top = 0, right = 0, bottom = 0 } = visibleBounds ?? {};
  const { scale, toPage } = view.opening;
  const point =
    control?.click ?? [(left + right) / 2, (top + bottom) / 2].map((v) => view.inPixels(v));
  const { x, y } = new DOMMatrix(toPage)
    .inverse()
    .transformPoint({ x: point[0] / scale, y: point[1] / scale });
  return { point, client: [x, y] };
}
