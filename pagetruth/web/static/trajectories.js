// A page's trajectories, and stepping through one. The address says which step is shown.

/** @import { Labelled } from "./details.js" */
/** @import { Action } from "./sentences.js" */
/** @import { Page, Screen } from "./stage.js" */
import { goTo, numberInAddress } from "./address.js";
import { drawActions } from "./marks.js";
import { sentenceOf } from "./sentences.js";
import { bringIntoView, putOnStage } from "./stage.js";
import { call, find, findAll, make, makeShape } from "./support.js";

/**
 * @typedef {{screen: string, action: Action, element?: number}} Step
 * @typedef {{type: string, value: string | boolean, selector?: string, attribute?: string}} Condition
 *
 * @typedef {object} Trajectory
 * @property {string} goal
 * @property {string} kind
 * @property {Step[]} steps
 * @property {string} end
 * @property {Condition[]} check
 * @property {boolean} is_replayed
 */

export class Player {
  /** @type {Trajectory[]} */
  #trajectories = [];

  constructor() {
    find("#step-back").addEventListener("click", () => this.move(-1));
    find("#step-on").addEventListener("click", () => this.move(1));
    find("#leave").addEventListener("click", () => goTo(""));
  }

  get isChosen() {
    return Boolean(this.#place());
  }

  /** @param {Page} page */
  async load({ row }) {
    if (!row.trajectories) return;
    this.#trajectories = await call("GET", `/pages/${row.id}/trajectories`);
    const entries = this.#trajectories.map(({ goal, kind, steps }, index) => {
      const href = addressOf(index + 1, 1);
      const onclick = (/** @type {MouseEvent} */ event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        goTo(href);
      };
      const facts = ` ${kind}, ${steps.length} step${steps.length === 1 ? "" : "s"}`;
      const link = make("a", { href, onclick }, goal);
      return make("li", {}, link, make("span", { className: "quiet" }, facts));
    });
    find("#trajectories ol").replaceChildren(...entries);
    find("#trajectories").hidden = false;
  }

  /** Both count from 1. The step after the last is the end. */
  #place() {
    const number = numberInAddress("trajectory");
    const trajectory = this.#trajectories[number - 1];
    if (!trajectory) return null;
    const asked = numberInAddress("step");
    return { number, trajectory, step: Math.min(Math.max(asked, 1), trajectory.steps.length + 1) };
  }

  /** @param {number} by */
  move(by) {
    const place = this.#place();
    if (!place || place.step + by < 1 || place.step + by > place.trajectory.steps.length + 1)
      return;
    goTo(addressOf(place.number, place.step + by), true);
  }

  /**
   * Shows the step that the address names, if any.
   * @param {Page} page
   */
  async show(page) {
    const place = this.#place();
    for (const [index, link] of findAll("#trajectories a").entries())
      link.ariaCurrent = index + 1 === place?.number ? "true" : null;
    find("#player").hidden = !place;
    find("#deed").replaceChildren();
    if (!place) return;

    const { trajectory, step: number } = place;
    const step = trajectory.steps[number - 1];
    find("#goal").textContent = trajectory.goal;
    find("#position").textContent = step ? `Step ${number} of ${trajectory.steps.length}:` : "End:";
    find("#told").textContent = "";
    find("#step-back").ariaDisabled = String(number === 1);
    find("#step-on").ariaDisabled = String(!step);
    const check = step ? [] : trajectory.check;
    find("#check").replaceChildren(...check.map((each) => make("li", {}, conditionOf(each))));
    const screen = Number((step?.screen ?? trajectory.end).split(".t").at(-1));
    const record = await putOnStage(page, `/screens/${screen}`);
    find("#address").textContent = record.final_url;
    const target = record.elements.find(({ id }) => id === step?.element);
    find("#told").textContent = step ? sentenceOf(step.action, target) : endOf(trajectory);
    if (step) draw(step.action, target, record);
  }
}

/** @type {(trajectory: number, step: number) => string} */
const addressOf = (trajectory, step) => `?trajectory=${trajectory}&step=${step}`;

/** @type {(action: Action, target: Labelled | undefined, record: Screen) => void} */
function draw({ point, delta, text, key }, target, record) {
  const { screenshot, viewport } = record;
  const scaled = point?.map((value) => value * viewport.scale);
  const marks = drawActions([{ point: scaled, delta }], screenshot, screenshot.width / 50);
  const box = delta ? null : target?.visible_box;
  if (box) {
    const [x, y, width, height] = box;
    marks.append(makeShape("rect", { x, y, width, height }));
  }
  find("#deed").append(marks);

  // What is typed or chosen is written beside its place, towards the middle of the screen.
  const [x, y, width, height] = box ?? [...(scaled ?? [screenshot.width / 2, 0]), 0, 0];
  const words = text ?? key;
  if (words !== undefined) {
    const note = make("span", {}, words);
    /** @type {(part: number, whole: number) => string} */
    const share = (part, whole) => `${(100 * part) / whole}%`;
    if (x < screenshot.width / 2) note.style.left = share(x, screenshot.width);
    else note.style.right = share(screenshot.width - x - width, screenshot.width);
    if (y < screenshot.height / 2) note.style.top = share(y + height, screenshot.height);
    else note.style.bottom = share(screenshot.height - y, screenshot.height);
    find("#deed").append(note);
  }
  bringIntoView(scaled?.[1] ?? y, record);
}

/** @param {Trajectory} trajectory */
function endOf({ is_replayed, check }) {
  const proof = is_replayed ? "Proved by a replay." : "Not replayed.";
  return `${proof} ${check.length ? "Its check:" : "It has no check."}`;
}

/** @param {Condition} condition */
function conditionOf({ type, value, selector, attribute }) {
  const sentences = {
    url: `The address is ${value}`,
    text: `${selector ?? "The page"} shows “${value}”`,
    value: `${selector} has the value “${value}”`,
    checked: `${selector} is ${value ? "checked" : "not checked"}`,
    attribute: `${selector} has ${attribute}=“${value}”`,
    sent: `The server accepted ${value}`,
  };
  return /** @type {Record<string, string>} */ (sentences)[type] ?? `${type}: ${value}`;
}
