// Saving one's own changes to labels, and undoing them.

import { causeOf, say } from "./actions.js";
import { ownName } from "./names.js";
import { call, Refusal, randomToken } from "./support.js";

/**
 * @typedef {{pageId: string, by: string, entry: string}} Change
 * @typedef {{held_out?: boolean, settles?: boolean}} Marks
 */

/** @type {{request: string, change: Change} | null} The last, if it is not known to have arrived. */
let unconfirmed = null;

/**
 * Pressing the key again after a failure repeats the same change, and does not make a second.
 * @type {(change: Omit<Change, "entry">, what: string, send: (change: Change) => Promise<unknown>) => Promise<Change>}
 */
async function save({ pageId, by }, what, send) {
  say("Saving…");
  const request = `${pageId} ${what} ${by}`;
  if (unconfirmed?.request !== request) await undoUnconfirmed();
  const isRepeat = Boolean(unconfirmed);
  unconfirmed ??= { request, change: { pageId, by, entry: randomToken() } };
  const { change } = unconfirmed;
  try {
    await send(change);
  } catch (error) {
    if (error instanceof Refusal && !isRepeat) unconfirmed = null;
    const doubt = unconfirmed ? " It may have been saved. Repeat it, or undo it." : "";
    throw new Error(causeOf(error) + doubt);
  }
  unconfirmed = null;
  return change;
}

/** @type {(pageId: string, verdict: string, marks: Marks) => Promise<Change>} */
export function saveLabel(pageId, verdict, marks) {
  const fit = verdict === "fit";
  const label = { fit, reason: fit ? null : verdict, ...marks };
  return save({ pageId, by: ownName() }, JSON.stringify(label), ({ by, entry }) =>
    call("PUT", `/api/pages/${pageId}/label`, { ...label, by, entry }),
  );
}

/** @type {(pageId: string, by?: string) => Promise<Change>} `by` is "" for everyone's */
export function removeLabel(pageId, by = ownName()) {
  return save({ pageId, by }, "remove", ({ entry }) => {
    const query = new URLSearchParams(by ? { by, entry } : { entry });
    return call("DELETE", `/api/pages/${pageId}/label?${query}`);
  });
}

/** @param {Change} change */
export function undoChange({ pageId, by, entry }) {
  say("Undoing…");
  return call("POST", `/api/pages/${pageId}/label/undo`, { by, undoes: entry });
}

/** Gives whether there was such a change. It has no effect then, even if it arrives later. */
export async function undoUnconfirmed() {
  if (!unconfirmed) return false;
  // The undo may arrive without its answer too, and a repeat of the change would then be void.
  unconfirmed.request = "";
  await undoChange(unconfirmed.change);
  unconfirmed = null;
  return true;
}
