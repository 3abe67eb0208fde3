// Scrolling down the page once, to bring in what is loaded or revealed on the way.

import { allElements, forceStyle } from "../dom.js";
import { rememberRevealed, watchConcealed } from "./revealed.js";
import { advanceClock, nextFrame, queuedTasks, wantsFrame } from "./time.js";

const STEP_SHARE = 0.75;
const MAX_STEPS = 60;

/** @param {number} limit the depth to which the page is captured, as a multiple of its width */
export async function scrollThrough(limit) {
  const elements = allElements();
  for (const element of elements) {
    const style = getComputedStyle(element);
    // Such content is painted only near the viewport. It keeps its containment.
    if (style.contentVisibility === "auto") {
      forceStyle(element, { "content-visibility": "visible", contain: "content" });
    }
    watchConcealed(element, style);
  }
  const { width, height } = /** @type {VisualViewport} */ (visualViewport);
  const bottom = () => Math.min(document.scrollingElement?.scrollHeight ?? 0, limit * width);
  const step = Math.max(height * STEP_SHARE, (limit * width) / MAX_STEPS);
  for (let top = 0; top + height < bottom(); ) {
    top += step;
    await visit(top);
    rememberRevealed();
  }
  if (scrollY) await visit(0);
}

/** @param {number} top */
async function visit(top) {
  scrollTo({ left: 0, top, behavior: "instant" });
  await nextFrame(); // scroll events are sent in this frame
  await queuedTasks(); // and observers are told after it
  if (wantsFrame()) await nextFrame();
  if (advanceClock()) advanceClock();
}
