// A smooth scroller holds the page in a frame of the screen's size and moves it with a transform,
// after the scroll bar or after the wheel. For the screenshot the page is let out of its frame.

import { alphaOf } from "../css.js";
import { ancestorsOf, clientRectOf, documentHeight, elementsBelow } from "../dom.js";
import { forceStyle } from "../forced.js";
import { elementsAt, largeBlocks } from "./screen.js";
import { advanceClock, nextFrame } from "./time.js";

const TALL = 1.2;
const MAX_EASING_STEPS = 10;
const MAX_WHEEL_TURNS = 4;

/** @param {Element} element */
const heightOfContent = (element) => Math.max(element.scrollHeight, clientRectOf(element).height);

/** A page that may glide. Only moving it can tell. */
export function findGlide() {
  const scrolls = documentHeight() > innerHeight * TALL;
  const content = largeBlocks(document.body).findLast((block) => {
    if (heightOfContent(block) < innerHeight * TALL) return false;
    if (clientRectOf(block).width < innerWidth * 0.6) return false;
    const chain = [block, ...ancestorsOf(block)];
    if (scrolls) return chain.some((e) => getComputedStyle(e).position === "fixed");
    return !chain.some(
      (e) => /auto|scroll/.test(getComputedStyle(e).overflowY) && e.scrollHeight > e.clientHeight,
    );
  });
  return content ? new SmoothScroller(content, scrolls) : null;
}

export class SmoothScroller {
  /** @type {Element[]} */
  #movers = [];

  /**
   * @param {Element} content
   * @param {boolean} followsScrollBar
   */
  constructor(content, followsScrollBar) {
    this.content = content;
    this.followsScrollBar = followsScrollBar;
    // Some scrollers move each section by itself, and only while it is in view.
    this.origins = new Map(
      [content, ...elementsBelow(content)]
        .filter((part) => clientRectOf(part).height > innerHeight / 10)
        .map((part) => [part, clientRectOf(part).top]),
    );
  }

  get scrolled() {
    const shifts = [...this.origins].map(([part, top]) => top - clientRectOf(part).top);
    return Math.max(0, ...shifts);
  }

  get height() {
    const outermost = ancestorsOf(this.content).filter((e) => e.clientHeight > innerHeight * TALL);
    return Math.max(...[this.content, ...outermost].map(heightOfContent));
  }

  /** Whether the page does glide. */
  async tryOut() {
    const parts = [...ancestorsOf(this.content), ...this.origins.keys()];
    const before = parts.map((part) => getComputedStyle(part).transform);
    await this.goTo(innerHeight / 2);
    this.#movers = parts.filter((part, n) => getComputedStyle(part).transform !== before[n]);
    if (this.#movers.includes(this.content) || this.#movers.some((m) => m.contains(this.content))) {
      this.#movers = this.#movers.filter((mover) => mover.contains(this.content));
    } else if (this.#movers.length) this.#movers = [...this.origins.keys()];
    return this.scrolled > innerHeight / 8;
  }

  /** @param {number} top */
  async goTo(top) {
    if (this.followsScrollBar) {
      scrollTo({ left: 0, top, behavior: "instant" });
      return this.#ease();
    }
    const way = Math.sign(top - this.scrolled);
    const turns = top ? MAX_WHEEL_TURNS : this.height / innerHeight + MAX_WHEEL_TURNS;
    for (let n = 0; n < turns && (top - this.scrolled) * way > (top ? innerHeight / 8 : 1); n++) {
      const from = this.scrolled;
      turnWheel(top - from);
      await this.#ease();
      if (Math.abs(this.scrolled - from) < 1) return;
    }
  }

  async #ease() {
    await nextFrame();
    for (let n = 0, from = Number.NaN; n < MAX_EASING_STEPS; n++) {
      await advanceClock(undefined, true);
      if (n > 1 && Math.abs(this.scrolled - from) < 1) return;
      from = this.scrolled;
      await nextFrame();
    }
  }

  unfold() {
    const html = document.documentElement;
    for (const mover of this.#movers) {
      forceStyle(mover, { transition: "none", transform: "translate(0)" });
    }
    for (const frame of [this.content, ...ancestorsOf(this.content)]) {
      const { position, overflowY, backgroundColor } = getComputedStyle(frame);
      const { height } = clientRectOf(frame);
      if (position === "fixed") forceStyle(frame, { position: "absolute", height: `${height}px` });
      if (height > innerHeight * TALL || frame === html) continue;
      if (overflowY !== "visible") forceStyle(frame, { overflow: "clip visible", contain: "none" });
      if (alphaOf(backgroundColor) === 1) forceStyle(html, { "background-color": backgroundColor });
    }
  }
}

/** @param {number} deltaY */
export function turnWheel(deltaY) {
  const [clientX, clientY] = [innerWidth / 2, innerHeight / 2];
  const spread = { bubbles: true, cancelable: true, composed: true };
  const turn = { deltaY, wheelDeltaY: Math.round(-deltaY), clientX, clientY, ...spread };
  elementsAt(clientX, clientY)[0]?.dispatchEvent(new WheelEvent("wheel", turn));
}
