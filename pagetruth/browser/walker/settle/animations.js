// Ending CSS and Web Animations: at their end, or else on a frame that a visitor would see.

import { toUndo } from "../undo.js";
import { clippersOf, shareOf, strengthOf } from "./exposure.js";

const FRAMES_TRIED = 16;
const MAX_POSED = 200;
const OF_TIMING_OR_PLACE =
  /^(offset|computedOffset|easing|composite|transform|translate|rotate|left|right|top|bottom|margin\w*)$/;
/** @param {string} property of a keyframe */
const isLook = (property) => !OF_TIMING_OR_PLACE.test(property);

/**
 * Read all before changing any: each change would make the next read recalculate styles.
 * @param {(Document | ShadowRoot)[]} roots
 */
function runningAnimations(roots) {
  return roots
    .flatMap((root) => root.getAnimations())
    .filter((a) => a.playState === "running" && a.timeline instanceof DocumentTimeline)
    .map((animation) => ({ animation, timing: animation.effect?.getComputedTiming() ?? {} }));
}

/**
 * Finish the animations that end within `longest`. Without it, also stop those that never end.
 * @param {(Document | ShadowRoot)[]} roots
 * @param {number} [longest] in milliseconds
 * @returns {number} how many were ended
 */
export function finishAnimations(roots, longest = Infinity) {
  const ending = runningAnimations(roots).filter(({ timing }) => Number(timing.endTime) <= longest);
  const endless = ending.filter((e) => e.timing.endTime === Infinity || !e.animation.playbackRate);
  const stopped = new Set(endless);
  for (const entry of ending) if (!stopped.has(entry)) entry.animation.finish();
  const all = endless.map(({ animation, timing }) => new Endless(animation, timing));
  for (const { animation } of all) {
    animation.cancel();
    toUndo(() => animation.play());
  }
  // The second half of a running strip waits out of sight, and would come to lie on the first.
  const shown = all.filter((one) => one.isInView());
  const hidden = all.filter((one) => one.restyles || !shown.some((other) => other.movesWith(one)));
  const posed = hidden.filter((one) => one.period > 0);
  pose(posed.slice(0, MAX_POSED));
  for (const { animation, delay } of posed.slice(MAX_POSED)) animation.currentTime = delay;
  return ending.length;
}

class Endless {
  /**
   * @param {Animation} animation
   * @param {ComputedEffectTiming} timing
   */
  constructor(animation, { duration, delay = 0 }) {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    this.animation = animation;
    this.period = Number(duration);
    this.delay = delay;
    this.target = /** @type {Element} */ (effect.target);
    this.isPseudo = Boolean(effect.pseudoElement);
    this.style = getComputedStyle(this.target, effect.pseudoElement);
    /** Without the animation it has a colour, size or strength that no visitor sees. */
    this.restyles = effect.getKeyframes().some((frame) => Object.keys(frame).some(isLook));
    this.clippers = clippersOf(this.target);
  }

  /** @param {Endless} other */
  movesWith({ period, target }) {
    return period === this.period && target.parentNode === this.target.parentNode;
  }

  isInView() {
    return this.#share() >= 0.05;
  }

  /** A frame in which it is wholly there is best, and one in which it is half faded worst. */
  merit() {
    const strength = strengthOf(this.style);
    return this.#share() * (strength > 0.95 ? strength ** 4 : strength < 0.05 ? 0 : strength - 1);
  }

  #share() {
    return this.isPseudo ? 1 : shareOf(this.target, this.style, this.clippers);
  }
}

/**
 * Those with one period may belong together, so they stop at one moment.
 * @param {Endless[]} all
 */
function pose(all) {
  const groups = [...Map.groupBy(all, (one) => one.period)].map(([period, members]) => {
    const started = Math.max(0, ...members.map((one) => one.delay));
    return { period, members, start: Math.ceil(started / period) * period, best: 0, merit: -1e9 };
  });
  /** @type {(group: (typeof groups)[0], frame: number) => void} */
  const show = ({ members, start, period }, frame) => {
    for (const { animation } of members) {
      animation.currentTime = start + (period * frame) / FRAMES_TRIED;
    }
  };
  for (let frame = 0; frame < FRAMES_TRIED && groups.length; frame++) {
    for (const group of groups) show(group, frame);
    for (const group of groups) {
      const merit = group.members.reduce((sum, one) => sum + one.merit(), 0);
      if (merit > group.merit + 0.01) Object.assign(group, { merit, best: frame });
    }
  }
  for (const group of groups) show(group, group.best);
}
