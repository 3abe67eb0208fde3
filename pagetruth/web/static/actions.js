// Running what keys and buttons ask for, one thing at a time.

import { find } from "./support.js";

let last = Promise.resolve();
let waiting = 0;
let blocking = 0;

/** @type {(message: string, hasFailed?: boolean) => void} */
export function say(message, hasFailed = false) {
  find("#status").textContent = message;
  find("#status").className = hasFailed ? "failed" : "";
}

/**
 * For a key that was not used. It goes with the next action, and leaves the status as it is.
 * @param {string} message
 */
export function warn(message) {
  find("#warning").textContent = message;
}

/** @param {unknown} error */
export const causeOf = (error) => /** @type {Error} */ (error).message;

/**
 * It runs after whatever is under way. Unless it `blocks`, `ifIdle` does not mind it.
 * @type {(action: () => Promise<void>, blocks?: boolean) => void}
 */
export function enqueue(action, blocks = true) {
  waiting++;
  blocking += Number(blocks);
  document.body.ariaBusy = "true";
  warn("");
  last = last
    .then(action)
    .catch((error) => say(`That failed: ${causeOf(error)}`, true))
    .finally(() => {
      blocking -= Number(blocks);
      document.body.ariaBusy = String(--waiting > 0);
    });
}

/**
 * For what is about the capture on show. Later it would fall on one that no one has seen.
 * @param {() => Promise<void>} action
 */
export function ifIdle(action) {
  if (blocking) warn("Too soon, so that was not used.");
  else enqueue(action);
}
