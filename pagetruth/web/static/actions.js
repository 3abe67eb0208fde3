// Running what keys and buttons ask for, one thing at a time.

import { find } from "./support.js";

let last = Promise.resolve();
let waiting = 0;

/** @type {(message: string, hasFailed?: boolean) => void} */
export function say(message, hasFailed = false) {
  find("#status").textContent = message;
  find("#status").className = hasFailed ? "failed" : "";
}

/** @param {unknown} error */
export const causeOf = (error) => /** @type {Error} */ (error).message;

/**
 * It runs after whatever is under way.
 * @param {() => Promise<void>} action
 */
export function enqueue(action) {
  waiting++;
  document.body.ariaBusy = "true";
  last = last
    .then(action)
    .catch((error) => say(`That failed: ${causeOf(error)}`, true))
    .finally(() => {
      document.body.ariaBusy = String(--waiting > 0);
    });
}

/**
 * For what is about the capture on show. Later it would fall on one that no one has seen.
 * @param {() => Promise<void>} action
 */
export function ifIdle(action) {
  if (waiting) say("Still busy, so that key was not used.", true);
  else enqueue(action);
}
