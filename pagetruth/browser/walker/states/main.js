// The further calls for a page whose states are captured. Other pages are not sent them.

import { clientRectOf, openRoots, selfAndAbove } from "../dom.js";
import { forceStyle } from "../forced.js";
import { calls, survey, tour } from "../main.js";
import { hideLayer } from "../overlays/layers.js";
import { finishAnimations } from "../settle/animations.js";
import { findGlide, turnWheel } from "../settle/glide.js";
import { hideNoscripts } from "../settle/noscript.js";
import { measurePage, pausePlayback } from "../settle/rest.js";
import { screenShareOf } from "../settle/screen.js";
import { askPage, finishMoves, letTimePass, nextFrame, queuedTasks } from "../settle/time.js";
import { closedRoots } from "../tree/build.js";
import { keepChanges, undoChanges } from "../undo.js";
import { emptySpot, findClosers } from "./closers.js";
import { guardPage, recallRoute, triedToLeave } from "./guard.js";
import { noteAtRest } from "./hints.js";
import {
  hasLostMuch,
  hasNews,
  lookDistances,
  newLayers,
  noteRestless,
  rememberLook,
} from "./look.js";
import { nodeAt, numberOf } from "./nodes.js";
import { findOpeners } from "./openers.js";
import { showsPicture } from "./pictures.js";
import { findScrollers, pageStep, scrollInside, wheelSpot } from "./scrollers.js";

const STILL_FRAMES = 3;
const LONGEST_SMOOTH_SCROLL = 3000;

/** The smooth scroller, if the page has one that keeps its place from the scroll bar. */
const ownGlide = () => (tour.glide?.followsScrollBar ? null : tour.glide);

function scrolled() {
  // A dialog may lock the page where it is by fixing the body there.
  const isLocked =
    !tour.glide && document.body && getComputedStyle(document.body).position === "fixed";
  return Math.round(
    ownGlide()?.scrolled ?? (isLocked ? Math.max(0, -clientRectOf(document.body).top) : scrollY),
  );
}

function rest() {
  const roots = openRoots();
  hideNoscripts(roots);
  finishAnimations([...roots.map(([root]) => root), ...closedRoots.values()]);
  for (const [, elements] of roots) elements.forEach(pausePlayback);
}

/** @type {(node: number, point: number[]) => boolean} */
function isAt(node, [x, y]) {
  const element = nodeAt(node);
  noteAtRest(element);
  const hit = /** @type {Document} */ (element.getRootNode()).elementFromPoint?.(x, y);
  if (element === document.body || element === document.documentElement) return Boolean(hit);
  /** @param {any} e */
  const isOwn = (e) => e === element || e.control === element || element.contains(e.assignedSlot);
  return hit
    ? [...selfAndAbove(hit)].some(isOwn) || hit.shadowRoot === element.getRootNode()
    : false;
}

Object.assign(calls, {
  /** From here on the page is ours: it stays where it is, and its slow timers are dropped. */
  takeOver() {
    guardPage();
    if (tour.glide?.content.isConnected === false) tour.glide = findGlide(); // it was drawn anew
    // It fades in real time, so a screenshot would catch it.
    forceStyle(document.documentElement, { "-webkit-tap-highlight-color": "transparent" });
    askPage("calm");
  },
  dropTimers: () => askPage("calm"),
  showsPicture,
  isAt,
  hasLostMuch,
  noteRestless,
  rememberLook,
  lookDistances,
  triedToLeave,
  recallRoute,
  emptySpot,
  turnWheel,
  wheelSpot,
  scrolled,

  /** @param {number} duration */
  async passTime(duration) {
    await nextFrame(); // scroll events are sent in this frame
    await queuedTasks(); // and observers are told after it
    await letTimePass(duration);
  },

  /** Chromium's smooth scrolling takes real time, and starts late on a busy machine. */
  async finishScrolling() {
    let still = 0;
    const [noteMove, end] = [() => (still = 0), performance.now() + LONGEST_SMOOTH_SCROLL];
    addEventListener("scroll", noteMove, true);
    while (still++ < STILL_FRAMES && performance.now() < end) await nextFrame();
    removeEventListener("scroll", noteMove, true);
  },

  /** @param {number} longestTimer */
  async comeToRest(longestTimer) {
    await finishMoves(0, longestTimer);
    rest();
  },

  /** @param {boolean} goesOn whether the page is yet to be captured, and must get its motion back */
  hold(goesOn) {
    askPage("hold");
    keepChanges();
    rest();
    if (!goesOn) keepChanges();
  },

  release() {
    undoChanges();
    askPage("release");
  },

  /** @type {(serial: number, leastShare: number) => number} how many it hid */
  hideNewLayers: (serial, leastShare) =>
    [...newLayers(serial)].filter((e) => screenShareOf(e) >= leastShare).map(hideLayer).length,

  measureScreen() {
    const { pageTop, offsetTop, height } = /** @type {VisualViewport} */ (visualViewport);
    return { ...measurePage(), top: pageTop, clientTop: offsetTop, height, isScreen: true };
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
    end: Math.max(
      0,
      (ownGlide()?.height ?? document.scrollingElement?.scrollHeight ?? 0) - innerHeight,
    ),
    step: pageStep(),
    screen: innerHeight,
    pinned: tour.sightings.pinnedAt,
  }),

  /** @param {number} top */
  async scrollPage(top) {
    if (tour.glide) await tour.glide.goTo(top);
    else scrollTo({ top, behavior: "instant" });
  },

  /** @type {(node: number, goesDown: boolean, steps: number) => number} */
  scrollInside: (node, goesDown, steps) => scrollInside(nodeAt(node), goesDown, steps),
});
