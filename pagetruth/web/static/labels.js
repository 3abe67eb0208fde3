// Saving one's own changes to labels, and showing everyone's.

/** @import { Label } from "./stage.js" */
import { ownName } from "./page.js";
import { call, find, make, randomToken, WORDS } from "./support.js";

/**
 * @typedef {{id: string, by: string, time: string, label?: Label, undoes?: string}} Entry
 * @typedef {{pageId: string, by: string, entry: string}} Change
 */

/** @type {{request: string, entry: string} | null} The last, if it is not known to have arrived. */
let unconfirmed = null;

/**
 * Pressing the key again after a failure repeats the same change, and does not make a second.
 * @type {(pageId: string, what: string, send: (change: Change) => Promise<unknown>) => Promise<Change>}
 */
async function save(pageId, what, send) {
  const [by, request] = [ownName(), `${pageId} ${what} ${ownName()}`];
  if (unconfirmed?.request !== request) unconfirmed = { request, entry: randomToken() };
  const change = { pageId, by, entry: unconfirmed.entry };
  await send(change);
  unconfirmed = null;
  return change;
}

/** @type {(pageId: string, verdict: string, isHeldOut: boolean) => Promise<Change>} */
export function saveLabel(pageId, verdict, isHeldOut) {
  const fit = verdict === "fit";
  const label = { fit, reason: fit ? null : verdict, held_out: isHeldOut };
  return save(pageId, verdict, ({ by, entry }) =>
    call("PUT", `/api/pages/${pageId}/label`, { ...label, by, entry }),
  );
}

/** @type {(pageId: string, by?: string) => Promise<Change>} `by` is "" for everyone's */
export async function removeLabel(pageId, by = ownName()) {
  const change = await save(pageId, `remove ${by}`, ({ entry }) => {
    const query = new URLSearchParams(by ? { by, entry } : { entry });
    return call("DELETE", `/api/pages/${pageId}/label?${query}`);
  });
  return { ...change, by };
}

/** @param {Change} change */
export function undoChange({ pageId, by, entry }) {
  return call("POST", `/api/pages/${pageId}/label/undo`, { by, undoes: entry });
}

/** @param {Pick<Label, "fit" | "reason">} label */
export function verdictOf({ fit, reason }) {
  return fit ? "fit" : `unfit (${(WORDS.unfit[reason ?? ""] ?? "other").toLowerCase()})`;
}

/**
 * Gives a sentence on the label that counts.
 * @param {string} pageId
 */
export async function showLabels(pageId) {
  /** @type {{label: Label | null, labels: Label[], history: Entry[], disputed: boolean}} */
  const { label, labels, history, disputed } = await call("GET", `/api/pages/${pageId}/labels`);
  const when = (/** @type {string} */ time) =>
    make("span", { className: "quiet" }, ` ${new Date(time).toLocaleString()}`);
  find("#labels").hidden = !history.length;
  find("#dispute").hidden = !disputed;
  find("#labels ul").replaceChildren(
    ...labels
      .toReversed()
      .map((own) => make("li", {}, `${own.by}: ${verdictOf(own)}`, when(own.time))),
  );
  find("#labels ol").replaceChildren(
    ...history.map((e) => make("li", {}, deedOf(e), when(e.time))),
  );
  find("#remove").disabled = !labels.some(({ by }) => by === ownName());
  find("#clear").disabled = !labels.length;
  if (!label) return "Not labelled.";
  return `Labelled ${verdictOf(label)} by ${label.by}${label.held_out ? ", for evaluation" : ""}.`;
}

/** @param {Entry} entry */
function deedOf({ by, label, undoes }) {
  if (label) return `${by} labelled it ${verdictOf(label)}`;
  if (undoes) return by ? `${by} undid a change` : "The labels were put back";
  return by ? `${by} removed their label` : "All labels were removed";
}
