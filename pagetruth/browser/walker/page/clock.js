// On request, the page's clock moves forward and the timers and frames that are then due are run,
// so that late content and scripted animations need no wait.

/** @import { Loop } from "./loops.js" */
import {
  chargeTo,
  drawsIn3d,
  isWorthHurrying,
  loopOf,
  noteLoopsThatDrawIn3d,
  runIn,
} from "./loops.js";
import { pageNow, skew, skewClocks } from "./skew.js";
import { answer, apply, wrap } from "./wrap.js";

/** @typedef {{run: () => void, loop: Loop, delay: number, due: number, repeats: boolean}} Timer */

/** Repeating timers up to this long poll or animate. Longer ones turn carousels. */
const LONGEST_INTERVAL = 500;
/** Timers up to this long may be the ticks of an animation. */
const LONGEST_TICK = 200;
const SHORTEST_TICK = 4;
const LONGEST_CALM_TIMER = 2500;
const { setTimeout: later, clearTimeout: cancel, cancelAnimationFrame: cancelFrame } = window;
const { requestAnimationFrame: askForFrame } = window;
const report = window.reportError;

/** @type {Map<number, Timer>} */
const timers = new Map();
/** @type {Map<number, {run: (time: number) => void, loop: Loop}>} */
const awaitingFrame = new Map();
let hasAskedForFrame = false;
let lastFrameTime = 0;
/** A held page stands still, but unlike a frozen one it loses no timer and no event. */
let isHeld = false;
/** A calm page's slow timers are dropped, so that it changes only when it is acted on. */
let isCalm = false;

export function installClock() {
  skewClocks();
  noteLoopsThatDrawIn3d();
  wrapTimers();
  wrapFrames();
  answer("frame", () => awaitingFrame.size);
  answer("idle", () => !awaitingFrame.size && !timers.size);
  answer("moving", () => [...awaitingFrame.values(), ...timers.values()].some(isMoving));
  answer("tick", (detail) => tick(Number.parseFloat(detail), detail.endsWith("all")));
  answer("jump", (detail) => jump(...detail.split(" ").map(Number)));
  answer("hold", () => {
    isHeld = true;
  });
  answer("release", release);
  answer("calm", () => {
    isCalm = true;
    for (const [id, { delay }] of timers) {
      if (delay <= LONGEST_TICK) continue;
      apply(cancel, window, [id]);
      timers.delete(id);
    }
    release();
  });
}

/** Ask again for the frames that a hold or a freeze has swallowed, or their loops would end. */
function release() {
  isHeld = false;
  for (const { run } of awaitingFrame.values()) apply(askForFrame, window, [run]);
}

function wrapTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (real, _, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return apply(real, window, args);
      const [delay, repeats] = [Number(args[1]) || 0, name === "setInterval"];
      const run = () => {
        if (!timers.has(id)) return;
        if (isCalm && delay > (repeats ? LONGEST_INTERVAL : LONGEST_CALM_TIMER)) return;
        if (isHeld) {
          if (!repeats) apply(later, window, [run, LONGEST_TICK]);
          return;
        }
        if (repeats) timer.due = Math.min(timer.due, pageNow()) + Math.max(delay, SHORTEST_TICK);
        else timers.delete(id);
        runIn(timer.loop, () => apply(callback, window, args.slice(2)));
      };
      const timer = { run, loop: loopOf(callback), delay, due: pageNow() + delay, repeats };
      const id = apply(real, window, [run, delay]);
      timers.set(id, timer);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (real, _, args) => {
      timers.delete(Number(args[0]));
      return apply(real, window, args);
    });
  }
}

function wrapFrames() {
  wrap(window, "requestAnimationFrame", (real, _, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(real, window, args);
    hasAskedForFrame = true;
    const loop = loopOf(callback);
    /** @param {number} time */
    const run = (time) => {
      if (isHeld || !awaitingFrame.delete(id)) return;
      lastFrameTime = Math.max(lastFrameTime, time + skew.ms);
      runIn(loop, () => callback(lastFrameTime));
    };
    const id = apply(real, window, [run]);
    awaitingFrame.set(id, { run, loop });
    return id;
  });
  wrap(window, "cancelAnimationFrame", (real, _, args) => {
    awaitingFrame.delete(Number(args[0]));
    return apply(real, window, args);
  });
}

/** @param {{loop: Loop, delay?: number}} waiting */
const isMoving = ({ loop, delay = 0 }) => delay <= LONGEST_TICK && isWorthHurrying(loop);

/**
 * Pass one frame without drawing it. False, and no time passes, if no loop would gain by that.
 * @param {number} length
 * @param {boolean} forAll whether endless loops get it too
 */
function tick(length, forAll) {
  const frames = [...awaitingFrame].filter(([, f]) => (forAll ? !drawsIn3d(f.loop) : isMoving(f)));
  const ticking = [...timers].filter(([, timer]) => isMoving(timer));
  if (!frames.length && !ticking.length) return false;
  skew.ms += length;
  for (const [id, timer] of ticking.sort((a, b) => a[1].due - b[1].due)) {
    for (let n = 0; n < length / SHORTEST_TICK && timer.due <= pageNow(); n++) {
      chargeTo(timer.loop, () => runEarly(id));
    }
  }
  const time = pageNow() - skew.ms;
  for (const [id, { run, loop }] of frames) {
    if (!awaitingFrame.has(id)) continue;
    apply(cancelFrame, window, [id]);
    chargeTo(loop, () => reporting(() => run(time)));
  }
  return true;
}

/** Pass time at once. True if the page still has timers or frames to come. */
function jump(length = 0, longestTimer = 0) {
  /** @param {Timer} timer */
  const isHurried = ({ delay, repeats }) =>
    delay <= longestTimer && (!repeats || delay <= LONGEST_INTERVAL);
  skew.ms += length;
  const due = [...timers].filter(([, timer]) => isHurried(timer) && timer.due <= pageNow());
  for (const [id, timer] of due.sort((a, b) => a[1].due - b[1].due)) {
    timer.due = pageNow();
    runEarly(id);
  }
  const isBusy = hasAskedForFrame || due.length || [...timers.values()].some(isHurried);
  hasAskedForFrame = false;
  return isBusy;
}

/** @param {number} id */
function runEarly(id) {
  const timer = timers.get(id);
  if (!timer) return;
  if (!timer.repeats) apply(cancel, window, [id]);
  reporting(timer.run);
}

/** @param {() => void} work */
function reporting(work) {
  try {
    work();
  } catch (error) {
    apply(later, window, [() => report(error)]);
  }
}
