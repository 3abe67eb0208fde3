// Fast-forwarding the page's time, through `page/clock.js` in the page's own world.

import { finishAnimations } from "./animations.js";
import { heldSections, isUnseen } from "./sections.js";
import { isVeiled, looksEmpty } from "./veil.js";

const STEP = 250;
const FRAME = 1000 / 60;
/** Longer timers turn carousels and open newsletter boxes; shorter ones bring the content. */
const LONGEST_TIMER = 2500;
const LONGEST_LOADER = 6000;
const LONGEST_VEIL = 10000;
const LONGEST_MOVE = 6000;
const [FRAME_LIMIT, LATEST_FRAME] = [200, 1500];
const LONGEST_REFRESH = 5;
const PROMISE_HOPS = 3;

/**
 * Put a question to the page's own world.
 * @param {string} question
 */
export function askPage(question, detail = "") {
  return !dispatchEvent(new CustomEvent(`pagetruth-${question}`, { detail, cancelable: true }));
}

/** A busy machine draws late. But while a style sheet is awaited, no frames come at all. */
let framePatience = window === top ? LATEST_FRAME : FRAME_LIMIT;

export function nextFrame() {
  return new Promise((resolve) => {
    const givingUp = setTimeout(() => {
      framePatience = FRAME_LIMIT;
      resolve(null);
    }, framePatience);
    requestAnimationFrame(() => resolve(clearTimeout(givingUp)));
  });
}

/** Scroll events are sent in the next frame, and observers are told in the tasks that it queues. */
export async function scrollNoticed() {
  await nextFrame();
  await new Promise((resolve) => setTimeout(() => setTimeout(resolve)));
}

export function idleMoment() {
  return new Promise((resolve) => requestIdleCallback(resolve, { timeout: FRAME_LIMIT }));
}

/**
 * Move the page's clock on by one step. True if it still has timers or frames to come.
 * @param {number} longestTimer
 * @param {boolean} forAll whether even endless loops get each frame of it
 */
export async function advanceClock(longestTimer = LONGEST_TIMER, forAll = false) {
  let left = STEP;
  for (; left > FRAME && askPage("tick", `${FRAME} ${forAll ? "all" : ""}`); left -= FRAME) {
    for (let n = 0; n < PROMISE_HOPS; n++) await null; // a loop may await its frames
  }
  const isBusy = askPage("jump", `${left} ${longestTimer}`) || left < STEP;
  return finishAnimations([document], LONGEST_TIMER) > 0 || isBusy;
}

/** One step, with a frame that is not drawn. Without one, libraries take the step for a stall. */
export async function passUnseen() {
  const isBusy = await advanceClock();
  if (isBusy) askPage("tick", `${FRAME} all`);
  return isBusy;
}

/**
 * @param {number} duration
 * @param {number} [longestTimer]
 * @param {() => boolean} [isWanted]
 */
export async function letTimePass(duration, longestTimer, isWanted = () => true) {
  for (let passed = 0; passed < duration && isWanted(); passed += STEP) {
    if (!(await advanceClock(longestTimer))) return;
    await nextFrame();
  }
}

/**
 * Let the animations that scripts have started come to their end, but start no new ones.
 * @type {(duration: number, longestTimer: number) => Promise<void>}
 */
export async function finishMoves(duration, longestTimer) {
  await letTimePass(duration, longestTimer);
  await letTimePass(LONGEST_MOVE, longestTimer, () => askPage("moving"));
}

/**
 * A page that shows next to nothing has no carousel to disturb, and may be waiting on a long timer.
 * True if a veil was lifted.
 */
export async function outwaitLoader() {
  const wasVeiled = isVeiled();
  if (wasVeiled) await letTimePass(LONGEST_VEIL, LONGEST_VEIL, isVeiled);
  if (looksEmpty()) await letTimePass(LONGEST_LOADER, LONGEST_LOADER);
  return wasVeiled && !isVeiled();
}

/** What scrolling has not revealed may be waiting on a long timer. */
export async function outwaitSections() {
  const held = heldSections();
  if (held.length) await letTimePass(LONGEST_VEIL, LONGEST_VEIL, () => held.every(isUnseen));
}

/**
 * Those of the devices that the page waits for.
 * @param {string[]} devices
 */
export function awaitedInput(devices) {
  const asked = devices.filter((device) => askPage("input", device));
  return isVeiled() ? devices : asked; // a loader may listen on its own element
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
