// Waiting without waiting: `clock.js`, in the page's own world, moves its time forward on request.

import { finishAnimations } from "./rest.js";

const STEP = 250;
/** Longer timers turn carousels and open newsletter boxes; shorter ones bring the content. */
const LONGEST_TIMER = 2500;
const LONGEST_LOADER = 6000;
const LITTLE_TEXT = 200;
const FRAME_LIMIT = 200;
const LONGEST_REFRESH = 5;

export function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, FRAME_LIMIT); // no frames come while a style sheet is awaited
  });
}

/** Wait for the rest of this frame, and for the tasks that it queues. */
export function queuedTasks() {
  return new Promise((resolve) => setTimeout(() => setTimeout(resolve)));
}

export function idleMoment() {
  return new Promise((resolve) => requestIdleCallback(resolve, { timeout: FRAME_LIMIT }));
}

/** Whether the page waits for a frame to go on with its work. */
export function wantsFrame() {
  return !dispatchEvent(new Event("pagetruth-frame", { cancelable: true }));
}

/**
 * Move the page's clock on by one step. True if it still has timers or frames to come.
 * @param {number} longestTimer
 */
export function advanceClock(longestTimer = LONGEST_TIMER) {
  const detail = `${STEP} ${longestTimer}`;
  const isIdle = dispatchEvent(new CustomEvent("pagetruth-clock", { detail, cancelable: true }));
  return finishAnimations([document], LONGEST_TIMER) > 0 || !isIdle;
}

/**
 * @param {number} duration
 * @param {number} [longestTimer]
 */
export async function letTimePass(duration, longestTimer) {
  for (let passed = 0; passed < duration && advanceClock(longestTimer); passed += STEP) {
    await nextFrame();
  }
}

export function looksEmpty() {
  // biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
  return (document.body?.innerText.length ?? 0) < LITTLE_TEXT;
}

/** A page with next to no text has no carousel to disturb, and may be waiting on a long timer. */
export async function outwaitLoader() {
  if (looksEmpty()) await letTimePass(LONGEST_LOADER, LONGEST_LOADER);
}

/** Take a `<meta http-equiv=refresh>` to another page now, if it is about to be taken. */
export function followRefresh() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content");
  const [, delay, target] =
    /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content ?? "") ?? [];
  const url =
    target && Number(delay) <= LONGEST_REFRESH ? URL.parse(target, document.baseURI) : null;
  if (url && /^https?:/.test(url.href) && url.href !== location.href) location.replace(url);
}
