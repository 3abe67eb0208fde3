// The further calls for a page that a Session drives. Other pages are not sent them.

import { clientRectOf, openRoots } from "../dom.js";
import { forceStyle } from "../forced.js";
import { calls, scrollPass } from "../main.js";
import { stayOnPage } from "../overlays/layers.js";
import { finishAnimations } from "../settle/animations.js";
import { findGlide } from "../settle/glide.js";
import { hideNoscripts } from "../settle/noscript.js";
import { measurePage, pausePlayback } from "../settle/rest.js";
import { askPage, finishMoves, letTimePass, nextFrame, scrollNoticed } from "../settle/time.js";
import { closedRoots } from "../tree/build.js";
import { keepChanges, undoChanges } from "../undo.js";
import { guardPage } from "./guard.js";
import { showsPicture } from "./pictures.js";
import { scrollAsUser, scrollOutcome, watchScrollInput } from "./scroll.js";
import { selectOption } from "./select.js";

const STILL_FRAMES = 3;
const LONGEST_TRANSITION = 1000;
const LONGEST_SMOOTH_SCROLL = 3000;
const LONGEST_RENDERING = 2000;

/** The smooth scroller, if the page has one that keeps its place from the scroll bar. */
export const ownGlide = () => (scrollPass.glide?.followsScrollBar ? null : scrollPass.glide);

function scrolled() {
  // A dialog may lock the page where it is by fixing the body there.
  const isLocked =
    !scrollPass.glide && document.body && getComputedStyle(document.body).position === "fixed";
  return Math.round(
    ownGlide()?.scrolled ?? (isLocked ? Math.max(0, -clientRectOf(document.body).top) : scrollY),
  );
}

/** Not in a sandboxed frame, where a wait for a timer or a frame would never end. */
const hasTimers = () => !matchMedia("(scripting: none)").matches;

function rest() {
  const roots = openRoots();
  hideNoscripts(roots);
  finishAnimations([...roots.map(([root]) => root), ...closedRoots.values()]);
  for (const [, elements] of roots) elements.forEach(pausePlayback);
}

Object.assign(calls, {
  /**
   * Drop the page's slow timers, so that only actions change it.
   * @param {boolean} mayLeave whether it may go to another document
   */
  takeOver(mayLeave) {
    /** @type {any} */ (window).navigation?.removeEventListener("navigate", stayOnPage);
    if (!mayLeave) guardPage();
    if (scrollPass.glide?.content.isConnected === false) scrollPass.glide = findGlide(); // it was drawn anew
    // It fades in real time, so a screenshot would catch it.
    forceStyle(document.documentElement, { "-webkit-tap-highlight-color": "transparent" });
    askPage("calm");
  },
  scrolled,
  scrollAsUser,
  scrollOutcome,
  watchScrollInput,
  selectOption,
  showsPicture,
  fontsReady: () => document.fonts.ready.then(() => {}),

  /** @param {number[]} point in the viewport */
  toPagePoint([x, y]) {
    const { pageLeft, pageTop } = /** @type {VisualViewport} */ (visualViewport);
    return [Math.round(x + pageLeft), Math.round(y + pageTop)];
  },

  /** @param {number} duration */
  async passTime(duration) {
    if (!hasTimers()) return;
    await scrollNoticed();
    await letTimePass(duration);
  },

  /** React renders in slices that no timer or request shows. True if it changed the page. */
  async finishRendering() {
    if (!hasTimers()) return false;
    let hasChanged = false;
    const observer = new MutationObserver(() => (hasChanged = true));
    observer.observe(document, { childList: true, subtree: true });
    await new Promise((idle) => requestIdleCallback(idle, { timeout: LONGEST_RENDERING }));
    observer.disconnect();
    return hasChanged;
  },

  /** Chromium's smooth scrolling takes real time, and starts late on a busy machine. */
  async finishScrolling() {
    if (!hasTimers()) return;
    let still = 0;
    const [noteMove, end] = [() => (still = 0), performance.now() + LONGEST_SMOOTH_SCROLL];
    addEventListener("scroll", noteMove, true);
    while (still++ < STILL_FRAMES && performance.now() < end) await nextFrame();
    removeEventListener("scroll", noteMove, true);
  },

  /** @param {number} longestTimer */
  async comeToRest(longestTimer) {
    if (hasTimers()) await finishMoves(0, longestTimer);
    rest();
  },

  /** @param {boolean} goesOn whether the page is yet to be captured, and must get its motion back */
  hold(goesOn) {
    askPage("hold");
    keepChanges();
    rest();
    if (!goesOn) keepChanges();
  },

  /** For a user's own page, where the end of a long animation may close a notice. */
  endBriefMotion() {
    const roots = openRoots();
    hideNoscripts(roots);
    finishAnimations(
      roots.map(([root]) => root),
      LONGEST_TRANSITION,
    );
  },

  release() {
    undoChanges();
    askPage("release");
  },

  measureScreen() {
    const { pageTop, offsetTop, height } = /** @type {VisualViewport} */ (visualViewport);
    const sideways = scrollX;
    const page = measurePage();
    if (sideways) scrollTo({ left: sideways, behavior: "instant" });
    const left = page.left + sideways;
    return { ...page, left, top: pageTop, clientTop: offsetTop, height, isScreen: true };
  },
});
