// Showing a capture and labelling it: one given capture, or those of the queue in turn.

import { BoxLayer, find } from "./boxes.js";

/**
 * @typedef {object} Page
 * @property {{id: string, url: string, viewport: string, time: string}} row
 * @property {{value: number, fit: boolean, model: string, reasons: string[]} | null} score
 * @property {{fit: boolean, reason: string | null, by: string, time: string} | null} label
 */

/** @typedef {{page: Page, held_out: boolean}} Turn */

const fixedId = find("#stage").dataset.page;
const layer = new BoxLayer();
/** @type {(Turn & {wasSkipped: boolean})[]} Each capture as it was before a key was pressed. */
const past = [];
/** @type {Turn | null} */
let current = null;
let isBusy = false;

/** @type {(method: string, path: string, body?: unknown) => Promise<any>} */
async function call(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const answer = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (answer.ok) return answer.json();
  const fallback = { error: `${path} answered ${answer.status}` };
  throw new Error((await answer.json().catch(() => fallback)).error);
}

/**
 * One thing at a time, so that a key never labels a capture that is not yet on show.
 * @param {() => Promise<string>} action gives the message to show
 */
async function act(action) {
  if (isBusy) return;
  const status = find("#status");
  isBusy = true;
  document.body.ariaBusy = "true";
  try {
    status.textContent = await action();
    status.className = "";
  } catch (error) {
    status.textContent = `That failed: ${/** @type {Error} */ (error).message}`;
    status.className = "failed";
  }
  isBusy = false;
  document.body.ariaBusy = "false";
  find("#undo").disabled = !past.length;
}

/** @param {Page["label"]} label */
function describe(label) {
  if (!label) return "Not labelled.";
  const verdict = label.fit ? "fit" : `unfit (${label.reason?.replace("_", " ")})`;
  return `Labelled ${verdict} by ${label.by}, ${new Date(label.time).toLocaleString()}.`;
}

/** @param {Turn | null} turn */
async function show(turn) {
  current = turn;
  find("#empty").hidden = turn !== null;
  find("#sheet").hidden = true;
  find("#address").textContent = turn?.page.row.url ?? "";
  find("#about").textContent = "";
  if (!turn) return;
  const { row, score } = turn.page;
  const links = { record: "record", html: "html", shot: "screenshot" };
  for (const [name, file] of Object.entries(links)) {
    find(`#${name}-link`).setAttribute("href", `/pages/${row.id}/${file}`);
  }
  // The queue keeps the model's opinion back, so that it does not sway the label.
  if (fixedId && score) {
    const verdict = `Scored ${score.value.toFixed(2)}, ${score.fit ? "fit" : "unfit"}`;
    find("#score").textContent = `${verdict}: ${score.reasons.join("; ")} (model ${score.model})`;
  }
  const shot = /** @type {HTMLImageElement} */ (document.querySelector("#shot"));
  shot.src = `/pages/${row.id}/screenshot`;
  const [record] = await Promise.all([call("GET", `/pages/${row.id}/record`), shot.decode()]);
  const facts = [row.viewport, new Date(row.time).toLocaleString(), ...record.flags];
  find("#about").textContent = facts.join(" · ");
  find("#sheet").style.maxWidth = `${record.viewport.width}px`;
  find("#sheet").hidden = false;
  find("#stage").scrollTop = 0;
  layer.show(record);
}

async function advance() {
  const skipped = past.filter((turn) => turn.wasSkipped).map((turn) => turn.page.row.id);
  const turn = await call("POST", "/api/queue", { turn: past.length, skipped });
  await show(turn.page ? turn : null);
}

/** @param {string} verdict */
async function label(verdict) {
  if (!current || find("#sheet").hidden) return "There is no capture on show.";
  const { page, held_out } = current;
  const [fit, by] = [verdict === "fit", find("#name").value.trim() || "anonymous"];
  const body = { fit, reason: fit ? null : verdict, by, held_out };
  const saved = await call("PUT", `/api/pages/${page.row.id}/label`, body);
  past.push({ ...current, wasSkipped: false });
  current = { held_out, page: { ...page, label: saved } };
  if (fixedId) return describe(saved);
  await advance();
  const count = past.filter((turn) => !turn.wasSkipped).length;
  return `Saved the last one as ${verdict.replace("_", " ")}. ${count} so far.`;
}

async function skip() {
  if (current) past.push({ ...current, wasSkipped: true });
  await advance();
  return "Skipped.";
}

async function undo() {
  const turn = past.at(-1);
  if (!turn) return "There is nothing to undo.";
  const { row, label: earlier } = turn.page;
  const path = `/api/pages/${row.id}/label`;
  if (!turn.wasSkipped) await (earlier ? call("PUT", path, earlier) : call("DELETE", path));
  past.pop();
  await show(turn);
  return `Undone. ${describe(earlier)}`;
}

for (const button of document.querySelectorAll("[data-verdict]")) {
  button.addEventListener("click", () =>
    act(() => label(button.getAttribute("data-verdict") ?? "")),
  );
}
find("#skip")?.addEventListener("click", () => act(skip));
find("#undo").addEventListener("click", () => act(undo));
find("#name").value = localStorage.getItem("name") ?? find("#name").value;
find("#name").addEventListener("change", () => localStorage.setItem("name", find("#name").value));
addEventListener("keydown", (event) => {
  if (event.target === find("#name") || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = /^\w$/.test(event.key) && find(`[data-key="${event.key.toLowerCase()}"]`);
  if (control && !(event.repeat && control.dataset.verdict)) control.click();
});

find("#stage").focus();
act(async () => {
  if (fixedId) await show({ page: await call("GET", `/api/pages/${fixedId}`), held_out: false });
  else await advance();
  return fixedId ? describe(current?.page.label ?? null) : "Is this page fit to train on?";
});
