// The calls for finding a page's states, on top of a session's.

import { clientRectOf, documentHeight, isBodyOrRoot, selfAndAbove } from "../dom.js";
import { calls, scrollPass, survey } from "../main.js";
import { hideLayer } from "../overlays/layers.js";
import { recallRoute, refusedRoutes, triedToLeave } from "../session/guard.js";
import { ownGlide } from "../session/main.js";
import { turnWheel } from "../settle/glide.js";
import { screenShareOf } from "../settle/screen.js";
import { askPage } from "../settle/time.js";
import { emptySpot, findClosers } from "./closers.js";
import { noteAtRest } from "./hints.js";
import {
  hasLostMuch,
  hasNews,
  lookDistances,
  newLayers,
  noteRestless,
  noticeAround,
  rememberLook,
} from "./look.js";
import { nodeAt, numberOf } from "./nodes.js";
import { findOpeners } from "./openers.js";
import { pressRow } from "./rows.js";
import { findScrollers, pageStep, scrollInside, wheelSpot } from "./scrollers.js";

/** @type {(node: number, point: number[]) => boolean} */
function isAt(node, [x, y]) {
  const element = nodeAt(node);
  noteAtRest(element);
  const hit = /** @type {Document} */ (element.getRootNode()).elementFromPoint?.(x, y);
  if (isBodyOrRoot(element)) return Boolean(hit);
  /** @param {any} e */
  const isOwn = (e) => e === element || e.control === element || element.contains(e.assignedSlot);
  return hit ? selfAndAbove(hit).some(isOwn) || hit.shadowRoot === element.getRootNode() : false;
}

/** @type {Map<number, number>} How much of the page lay below each screen. */
const roomBelow = new Map();

const { measureScreen } = /** @type {any} */ (calls);

Object.assign(calls, {
  /** A state's record cannot say that the page is scrolled sideways, so that is undone. */
  measureScreen() {
    scrollTo({ left: 0, behavior: "instant" });
    return measureScreen();
  },
  dropTimers: () => askPage("calm"),
  isAt,
  hasLostMuch,
  noteRestless,
  /** @param {number} serial */
  rememberLook(serial) {
    rememberLook(serial);
    roomBelow.set(serial, documentHeight() - innerHeight - scrollY);
  },
  /**
   * How far scrolling the page could raise a control, with its menu closed as on that screen.
   * @type {(node: number, serial: number) => number}
   */
  roomToLift(node, serial) {
    const isPinned = (/** @type {Element} */ e) =>
      /fixed|sticky/.test(getComputedStyle(e).position);
    const stays = window !== top || selfAndAbove(nodeAt(node)).some(isPinned);
    return stays ? 0 : (roomBelow.get(serial) ?? 0);
  },
  lookDistances,
  triedToLeave,
  recallRoute,
  refusedRoutes: () => refusedRoutes,
  pressRow,
  emptySpot,
  turnWheel,
  wheelSpot,
  documentHeight,

  /** @type {(serial: number, leastShare: number) => number} how many it hid */
  hideNewLayers: (serial, leastShare) =>
    [...newLayers(serial)].filter((e) => screenShareOf(e) >= leastShare).map(hideLayer).length,

  /** @type {(node: number, serial: number) => void} */
  hideNotice(node, serial) {
    const notice = noticeAround(nodeAt(node), serial);
    if (notice) hideLayer(notice);
  },

  /** The number of each element of the last report. */
  nodeNumbers: () => survey.recorded.map((item) => [numberOf(item.element), item.pseudo ?? ""]),

  /** @param {number} screenArea */
  findTargets: (screenArea) =>
    survey && {
      openers: findOpeners(survey),
      closers: findClosers(survey),
      scrollers: findScrollers(survey, screenArea),
    },

  /** @type {(serial: number, node: number, isHover: boolean) => boolean} */
  hasNews: (serial, node, isHover) => hasNews(serial, node ? nodeAt(node) : null, isHover),

  /** @param {number} node */
  isInReach(node) {
    const { left, top, width, height } = clientRectOf(nodeAt(node));
    const ys = [top + height / 2, Math.max(top, 0) + Math.min(height, innerHeight) / 3];
    return ys.some((y) => isAt(node, [left + width / 2, y]));
  },

  /** @param {number} node */
  topOf: (node) => (nodeAt(node).isConnected ? clientRectOf(nodeAt(node)).top : null),

  measureScroll: () => ({
    end: Math.max(0, (ownGlide()?.height ?? documentHeight()) - innerHeight),
    step: pageStep(),
    screen: innerHeight,
    pinned: scrollPass.sightings.pinnedAt,
  }),

  /** @param {number} top */
  async scrollPage(top) {
    if (scrollPass.glide) await scrollPass.glide.goTo(top);
    else scrollTo({ top, behavior: "instant" });
  },

  /** @type {(node: number, goesDown: boolean, steps: number) => number} */
  scrollInside: (node, goesDown, steps) => scrollInside(nodeAt(node), goesDown, steps),
});
