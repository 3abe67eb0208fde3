// Putting a capture, or one of its screens, on show.

/** @import { Labelled } from "./details.js" */
import { BoxLayer } from "./boxes.js";
import { call, find, findAll, WORDS } from "./support.js";
import { ElementTree } from "./tree.js";

/**
 * @typedef {{fit: boolean, reason: string | null, by: string, time: string, held_out?: boolean}} Label
 *
 * @typedef {object} Page
 * @property {{id: string, url: string, viewport: string, time: string, states: number | null, trajectories: number | null}} row
 * @property {{value: number, fit: boolean, model: string, reasons: string[]} | null} score
 * @property {Label | null} label
 *
 * @typedef {object} Screen
 * @property {string} final_url
 * @property {{scale: number}} viewport
 * @property {{width: number, height: number}} screenshot
 * @property {Labelled[]} elements
 * @property {{appeared: number[]}} [state]
 */

/** @type {BoxLayer} */
export const layer = new BoxLayer();
/** @type {ElementTree} */
const tree = new ElementTree((element) => layer.pinAndReveal(element));
layer.onPin = (element) => tree.reveal(element);

const unreadable = () => Promise.reject(new Error("Its screenshot could not be loaded."));

export const isOnShow = () => !find("#sheet").hidden;

/** @param {Page | null} page the one that is coming */
export function clearStage(page) {
  for (const selector of ["#sheet", "#before", "#files", "#empty"]) find(selector).hidden = true;
  find("#address").textContent = page?.row.url ?? "";
  find("#about").textContent = "";
  layer.pin(undefined);
  tree.show([]);
}

/**
 * `part` is the path of a state or a trajectory's screen, such as `/states/2`.
 * @type {(page: Page, part?: string) => Promise<Screen>}
 */
export async function putOnStage(page, part = "") {
  clearStage(page);
  const { row } = page;
  const path = `/pages/${row.id}${part}`;
  for (const link of findAll("[data-file]"))
    link.setAttribute("href", `${path}/${link.dataset.file}`);
  find("#files").hidden = false;
  const shot = /** @type {HTMLImageElement} */ (document.querySelector("#shot"));
  shot.src = `${path}/screenshot`;
  const [record] = await Promise.all([
    call("GET", `${path}/record`),
    shot.decode().catch(unreadable),
  ]);
  const flags = record.flags.map((/** @type {string} */ flag) => WORDS.flags[flag] ?? flag);
  const facts = [row.viewport, new Date(row.time).toLocaleString(), ...flags];
  find("#about").textContent = facts.join(" · ");
  find("#stage").style.setProperty("--width", `${record.viewport.width}px`);
  find("#sheet").hidden = false;
  find("#stage").scrollTop = 0;
  layer.show(record);
  tree.show(record.elements);
  return record;
}

/** @type {(y: number, screen: Screen) => void} `y` is in the screenshot's pixels */
export function bringIntoView(y, { screenshot }) {
  const stage = find("#stage");
  const top = (y / screenshot.height) * find("#sheet").clientHeight;
  if (top > stage.clientHeight * 0.7) stage.scrollTop = top - stage.clientHeight / 2;
}

/**
 * A message and a button, in place of a screenshot.
 * @type {(message: string, action: string, onChoose: () => void) => void}
 */
export function offer(message, action, onChoose) {
  find("#empty p").textContent = message;
  find("#again").textContent = action;
  find("#again").onclick = () => {
    find("#stage").focus();
    onChoose();
  };
  find("#empty").hidden = false;
}
