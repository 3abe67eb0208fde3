// A callback that keeps scheduling itself is a loop. One that counts its frames or ticks ends only
// if it is given them all, which is worth doing while it is young and cheap.

import { pageNow, realNow } from "./skew.js";
import { apply, wrap } from "./wrap.js";

/** @typedef {{source: string, born: number, cost: number}} Loop */

/** In the page's time. One that runs longer is taken to be endless. */
const LONGEST_LOOP = 6000;
/** In real time, for hurrying one loop and all of a document's. */
const [LOOP_BUDGET, DOCUMENT_BUDGET] = [60, 400];
/** A call that takes longer has probably been waiting for a core. */
const DEAREST_CALL = 10;
const sourceOf = Function.prototype.toString;

/** @type {Loop | null} */
let running = null;
let spent = 0;

/**
 * @param {unknown} callback about to be scheduled
 * @returns {Loop}
 */
export function loopOf(callback) {
  const source = apply(sourceOf, callback, []);
  return running && running.source === source ? running : { source, born: pageNow(), cost: 0 };
}

/** @type {(loop: Loop, work: () => void) => void} */
export function runIn(loop, work) {
  running = loop;
  try {
    work();
  } finally {
    running = null;
  }
}

/** @type {(loop: Loop, work: () => void) => void} */
export function chargeTo(loop, work) {
  const start = realNow();
  work();
  const cost = Math.min(realNow() - start, DEAREST_CALL);
  loop.cost += cost;
  spent += cost;
}

/** @param {Loop} loop */
export function isWorthHurrying({ born, cost }) {
  return spent < DOCUMENT_BUDGET && cost < LOOP_BUDGET && pageNow() - born < LONGEST_LOOP;
}

/** @param {Loop} loop */
export const drawsIn3d = (loop) => loop.cost === Infinity;

/** WebGL costs its script nothing, and the process that draws it in software a great deal. */
export function noteLoopsThatDrawIn3d() {
  const watched = new Set();
  wrap(HTMLCanvasElement.prototype, "getContext", (real, self, args) => {
    const context = apply(real, self, args);
    const kind = context && "drawArrays" in context && Object.getPrototypeOf(context);
    for (const name of kind && !watched.has(kind) ? ["clear", "drawArrays", "drawElements"] : []) {
      wrap(kind, name, (draw, gl, given) => {
        if (running) running.cost = Infinity;
        return apply(draw, gl, given);
      });
    }
    watched.add(kind);
    return context;
  });
}
