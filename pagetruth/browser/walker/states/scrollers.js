// The boxes that scroll inside a page, and how far one step goes.

/** @import { Survey } from "../survey.js" */
import { clientRectOf, isBodyOrRoot, selfAndAbove } from "../dom.js";
import { heightOf, widthOf } from "../geometry/shapes.js";
import { elementsAt } from "../settle/screen.js";
import { numberOf } from "./nodes.js";
import { placeOf } from "./openers.js";

const SMALLEST_SCROLLER = 0.08;
const LEAST_TRAVEL = 0.2;
/** So much is seen twice, so that no line is only ever seen cut. */
const OVERLAP = 0.1;

/** @type {(survey: Survey, screenArea: number) => object[]} */
export function findScrollers(survey, screenArea) {
  return survey.items.flatMap((item) => {
    const { element, visibleBounds: bounds, style, parent } = item;
    const area = bounds && !item.pseudo ? widthOf(bounds) * heightOf(bounds) : 0;
    if (area < screenArea * SMALLEST_SCROLLER || item.isReplaced) return [];
    const isViewport = !parent;
    const box = isViewport ? (document.scrollingElement ?? element) : element;
    if (isViewport ? window === top : box === document.scrollingElement) return [];
    /** @type {(overflow: string, whole: number, shown: number) => boolean} */
    const scrolls = (overflow, whole, shown) =>
      (isViewport ? overflow !== "hidden" : /auto|scroll/.test(overflow)) &&
      whole > shown * (1 + LEAST_TRAVEL);
    const goesDown = scrolls(style.overflowY, box.scrollHeight, box.clientHeight);
    if (!goesDown && !scrolls(style.overflowX, box.scrollWidth, box.clientWidth)) return [];
    return { node: numberOf(element), ...placeOf(item), goesDown, area, top: box.scrollTop };
  });
}

/**
 * @param {Element} element
 * @param {boolean} goesDown
 * @param {number} steps or 0, to go back to the start
 * @returns {number} how far it went
 */
export function scrollInside(element, goesDown, steps) {
  const box =
    element === document.documentElement ? (document.scrollingElement ?? element) : element;
  const offset = () => (goesDown ? box.scrollTop : box.scrollLeft);
  const from = offset();
  const way = !goesDown && getComputedStyle(box).direction === "rtl" ? -1 : 1;
  const shown = goesDown ? Math.min(box.clientHeight, innerHeight) : box.clientWidth * way;
  const to = steps && from + Math.round(shown * (1 - OVERLAP * 1.5)) * steps;
  box.scrollTo({ [goesDown ? "top" : "left"]: to, behavior: "instant" });
  return offset() - from;
}

/** What the bars at the top and the bottom leave of the screen, less an overlap. */
export function pageStep() {
  const bars = [2, innerHeight - 2].map((y) => {
    const bar = selfAndAbove(elementsAt(innerWidth / 2, y)[0]).findLast(
      (e) =>
        /fixed|sticky/.test(getComputedStyle(e).position) &&
        clientRectOf(e).height < innerHeight / 3,
    );
    return bar ? clientRectOf(bar).height : 0;
  });
  return Math.round(
    Math.min(innerHeight * 0.85, innerHeight * (1 - OVERLAP / 2) - bars[0] - bars[1]),
  );
}

/** Where the wheel moves the page, if in the middle it would move a box or a frame instead. */
export function wheelSpot() {
  /** @param {Element} e */
  const takesWheel = (e) =>
    e instanceof HTMLIFrameElement ||
    (!isBodyOrRoot(e) &&
      e.scrollHeight > e.clientHeight + 1 &&
      /auto|scroll/.test(getComputedStyle(e).overflowY));
  const spots = [0.5, 0.1, 0.9].flatMap((y) =>
    [0.5, 0.02, 0.98].map((x) => [x * innerWidth, y * innerHeight]),
  );
  const free = spots.findIndex(([x, y]) => !selfAndAbove(elementsAt(x, y)[0]).some(takesWheel));
  return free > 0 ? spots[free] : null;
}
