// Showing everyone's labels of a capture, and their history.

/** @import { Label } from "./stage.js" */
import { ownName } from "./names.js";
import { call, find, make, WORDS } from "./support.js";

/**
 * @typedef {object} Entry
 * @property {string} by
 * @property {string} time
 * @property {Label} [label]
 * @property {string} [undoes]
 * @property {boolean} [settles]
 * @property {{by: string, edits?: string}} [imported]
 *
 * @typedef {object} Labels
 * @property {Label | null} label
 * @property {Label[]} labels
 * @property {Entry[]} history
 * @property {boolean} disputed
 * @property {string[]} settled_by
 */

/** @param {Pick<Label, "fit" | "reason">} label */
export function verdictOf({ fit, reason }) {
  return fit ? "fit" : `unfit (${(WORDS.unfit[reason ?? ""] ?? "other").toLowerCase()})`;
}

/**
 * Gives a sentence on the label that counts.
 * @param {string} pageId
 */
export async function showLabels(pageId) {
  /** @type {Labels} */
  const found = await call("GET", `/api/pages/${pageId}/labels`);
  const { label, labels, history, disputed, settled_by } = found;
  const when = (/** @type {string} */ time) =>
    make("span", { className: "quiet" }, ` ${new Date(time).toLocaleString()}`);
  find("#labels").hidden = !history.length;
  find("#dispute").hidden = !disputed;
  find("#settle-unfit").value = labels.findLast(({ fit }) => !fit)?.reason ?? "other";
  const ruling = (/** @type {Label} */ { by }) => (settled_by.includes(by) ? ", to settle it" : "");
  find("#labels ul").replaceChildren(
    ...labels
      .toReversed()
      .map((own) => make("li", {}, `${own.by}: ${verdictOf(own)}${ruling(own)}`, when(own.time))),
  );
  find("#labels ol").replaceChildren(
    ...history.map((e) => make("li", {}, deedOf(e), when(e.time))),
  );
  find("#remove").disabled = !labels.some(({ by }) => by === ownName());
  find("#clear").disabled = !labels.length;
  find("#whose").textContent = new Intl.ListFormat("en").format(labels.map(({ by }) => by));
  if (!label) return "Not labelled.";
  return `Labelled ${verdictOf(label)} by ${label.by}${label.held_out ? ", for evaluation" : ""}.`;
}

/** @param {Entry} entry */
function deedOf({ by, label, undoes, settles, imported }) {
  const source = imported?.edits ? "in an imported file" : `imported by ${imported?.by}`;
  const verb = settles ? "settled it as" : "labelled it";
  if (label) return `${by} ${verb} ${verdictOf(label)}${imported ? `, ${source}` : ""}`;
  if (undoes) return by ? `${by} undid a change` : "The labels were put back";
  return by ? `${by} removed their label` : "All labels were removed";
}
