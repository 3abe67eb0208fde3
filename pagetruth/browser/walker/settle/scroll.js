// Scrolling down the page, to bring in what is loaded or revealed on the way.

/** @import { SmoothScroller } from "./glide.js" */
import { allElements, allWithin, clientRectOf, documentHeight, isRendered } from "../dom.js";
import { forceStyle } from "../forced.js";
import { findGlide } from "./glide.js";
import { betterViews, rememberRevealed, watchConcealed } from "./revealed.js";
import { ScreenSamples } from "./sightings.js";
import { askPage, nextFrame, passUnseen, scrollNoticed } from "./time.js";

const STEP_SHARE = 0.75;
const MAX_STEPS = 60;
const SMALLEST_ARRIVAL = 40;
const MAX_LINGERING = 12;
/** Chromium loads a lazy image from 1,250 pixels above or below the screen. */
const LAZY_REACH = 2000;

export class ScrollPass {
  /** @type {SmoothScroller | null} */
  glide = null;
  sightings = new ScreenSamples();
  /** @type {Set<Element>} What was added to the page and has not been on the screen since. */
  #arrivals = new Set();
  #observer = new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (node instanceof Element) this.#arrivals.add(node);
    }
  });
  #reached = 0;
  #limit = 0;
  #lastDrawn = 0;

  /** @param {number} limit the depth to which the page is captured, in CSS pixels */
  async scrollThrough(limit) {
    this.#limit = limit;
    this.#prepare(allElements());
    this.#observer.observe(document, { childList: true, subtree: true });
    const glide = findGlide();
    if (await glide?.tryOut()) this.glide = glide;
    this.sightings.look(this.#scrolled, this.glide?.content);
    await this.#goOnDown();
    await this.#returnToTop();
    for (const top of betterViews()) await this.#visit(top);
    await this.#returnToTop();
  }

  /** Visit what has arrived behind us, since it may be lazy too. True if there was any. */
  async revisit() {
    const arrivals = [...this.#arrivals].filter((element) => isRendered(element));
    this.#arrivals.clear();
    const stops = new Set();
    for (const { top, bottom, height } of arrivals.map(clientRectOf)) {
      const last = height < SMALLEST_ARRIVAL ? -1 : this.#stopFor(Math.min(bottom, this.#reached));
      for (let stop = Math.max(1, this.#stopFor(top)); stop <= last; stop++) stops.add(stop);
    }
    if (!stops.size && !this.#hasMoreBelow) return false;
    this.#prepare(arrivals.flatMap((element) => allWithin(element)));
    for (const stop of [...stops].sort((a, b) => a - b)) await this.#visit(stop * this.#step);
    await this.#goOnDown();
    await this.#returnToTop();
    return true;
  }

  end() {
    this.#observer.disconnect();
  }

  get #scrolled() {
    return this.glide?.scrolled ?? scrollY;
  }

  get #height() {
    return this.glide?.height ?? documentHeight();
  }

  get #step() {
    return Math.max(screenHeight() * STEP_SHARE, this.#limit / MAX_STEPS);
  }

  get #hasMoreBelow() {
    return Math.max(this.#reached, screenHeight()) + 1 < Math.min(this.#height, this.#limit);
  }

  /** Whether nothing but lazy images can notice a scroll, so that most stops need no frame. */
  get #isInert() {
    const isStill = !this.glide && !window.length && !document.getAnimations().length;
    return isStill && askPage("deaf") && askPage("idle");
  }

  /** @param {number} y on the page */
  #stopFor(y) {
    return Math.ceil((y - screenHeight()) / this.#step);
  }

  /** @param {Element[]} elements */
  #prepare(elements) {
    const styles = elements
      .filter((e) => isRendered(e))
      .map((e) => ({ e, s: getComputedStyle(e) }));
    // Such content is painted only near the viewport. It keeps its containment.
    const skipped = styles.filter(({ s }) => s.contentVisibility === "auto");
    for (const { e } of skipped) {
      forceStyle(e, { "content-visibility": "visible", contain: "content" });
    }
    const scrolled = this.#scrolled;
    for (const { e, s } of styles) watchConcealed(e, s, scrolled);
    if (skipped.length) this.#prepare(skipped.flatMap(({ e }) => allWithin(e).slice(1)));
  }

  async #goOnDown() {
    while (this.#hasMoreBelow) {
      const top = Math.max(0, this.#reached - screenHeight()) + this.#step;
      const hasNext = top + screenHeight() < Math.min(this.#height, this.#limit);
      if (
        hasNext &&
        top + this.#step - this.#lastDrawn <= screenHeight() + LAZY_REACH &&
        this.#isInert
      ) {
        scrollTo({ left: 0, top, behavior: "instant" });
      } else await this.#visit(top);
      this.sightings.look(this.#scrolled, this.glide?.content);
      this.#reached = top + screenHeight();
    }
    this.#reached = Math.min(this.#reached, this.#height);
  }

  async #returnToTop() {
    if (this.#scrolled || scrollY) await this.#visit(0);
  }

  /** @param {number} top */
  async #visit(top) {
    this.#lastDrawn = top;
    if (this.glide) await this.glide.goTo(top);
    else scrollTo({ left: 0, top, behavior: "instant" });
    for (const element of this.#arrivals) {
      const rect = clientRectOf(element);
      if (rect.bottom < innerHeight && rect.top >= 0) this.#arrivals.delete(element);
    }
    await scrollNoticed();
    if (askPage("frame")) await nextFrame();
    const isBusy = await passUnseen();
    if (isBusy) await passUnseen();
    if (!top) return;
    // A sequence of reveals may be undone when it is left, so it is seen to its end.
    for (let n = 0; rememberRevealed(this.#scrolled) && isBusy && n < MAX_LINGERING; n++) {
      await passUnseen();
    }
  }
}

const screenHeight = () => /** @type {VisualViewport} */ (visualViewport).height;
