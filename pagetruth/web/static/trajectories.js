// A page's trajectories, and stepping through one. The address says which step is shown.

/** @import { Labelled } from "./details.js" */
/** @import { Page, Screen } from "./stage.js" */
import { enqueue } from "./actions.js";
import { drawActions } from "./marks.js";
import { putOnStage } from "./stage.js";
import { call, find, findAll, make, makeShape } from "./support.js";

/**
 * @typedef {{type: string, point?: number[], delta?: number[], text?: string, key?: string}} Action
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

const LONGEST_NAME = 80;

export const isStepping = () => !find("#player").hidden;

export class Player {
  /** @type {Trajectory[]} */
  #trajectories = [];
  #page;
  #showPage;
  #requests = 0;

  /**
   * @param {Page} page
   * @param {() => Promise<void>} showPage for when no trajectory is chosen
   */
  constructor(page, showPage) {
    this.#page = page;
    this.#showPage = showPage;
    find("#step-back").addEventListener("click", () => this.#move(-1));
    find("#step-on").addEventListener("click", () => this.#move(1));
    find("#leave").addEventListener("click", () => this.#open(location.pathname));
    addEventListener("popstate", () => this.#follow());
  }

  async load() {
    this.#trajectories = await call("GET", `/pages/${this.#page.row.id}/trajectories`);
    const entries = this.#trajectories.map(({ goal, kind, steps }, index) => {
      const href = addressOf(index + 1, 1);
      const onclick = (/** @type {MouseEvent} */ event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        this.#open(href);
      };
      const facts = ` ${kind}, ${steps.length} step${steps.length === 1 ? "" : "s"}`;
      const link = make("a", { href, onclick }, goal);
      return make("li", {}, link, make("span", { className: "quiet" }, facts));
    });
    find("#trajectories ol").replaceChildren(...entries);
    find("#trajectories").hidden = false;
    await this.#show();
  }

  /** Both count from 1. The step after the last is the end. */
  #place() {
    const query = new URLSearchParams(location.search);
    const number = Number(query.get("trajectory"));
    const trajectory = this.#trajectories[number - 1];
    if (!trajectory) return null;
    const asked = Math.trunc(Number(query.get("step"))) || 1;
    return { number, trajectory, step: Math.min(Math.max(asked, 1), trajectory.steps.length + 1) };
  }

  /** @param {string} address */
  #open(address) {
    history.pushState(null, "", address);
    this.#follow();
  }

  /** @param {number} by */
  #move(by) {
    const place = this.#place();
    if (!place || place.step + by < 1 || place.step + by > place.trajectory.steps.length + 1)
      return;
    history.replaceState(null, "", addressOf(place.number, place.step + by));
    this.#follow();
  }

  /** Screens that a held key has already passed are not loaded. */
  #follow() {
    const own = ++this.#requests;
    enqueue(async () => (own === this.#requests ? this.#show() : undefined));
  }

  async #show() {
    const place = this.#place();
    for (const [index, link] of findAll("#trajectories a").entries())
      link.ariaCurrent = index + 1 === place?.number ? "true" : null;
    find("#player").hidden = !place;
    find("#deed").replaceChildren();
    if (!place) return this.#showPage();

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
    const record = await putOnStage(this.#page, `/screens/${screen}`);
    find("#address").textContent = record.final_url;
    const target = record.elements.find(({ id }) => id === step?.element);
    find("#told").textContent = step ? sentenceOf(step.action, target) : endOf(trajectory);
    if (step) draw(step.action, target, record);
  }
}

/** @type {(trajectory: number, step: number) => string} */
const addressOf = (trajectory, step) => `?trajectory=${trajectory}&step=${step}`;

/** @type {(action: Action, target: Labelled | undefined, record: Screen) => void} */
function draw({ point, delta, text, key }, target, { screenshot, viewport }) {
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
  const stage = find("#stage");
  const top = ((scaled?.[1] ?? y) / screenshot.height) * find("#sheet").clientHeight;
  if (top > stage.clientHeight * 0.8) stage.scrollTop = top - stage.clientHeight / 2;
}

/** @type {(action: Action, target: Labelled | undefined) => string} */
function sentenceOf({ type, point, delta, text, key }, target) {
  const name = (target?.name || target?.text)?.trim().slice(0, LONGEST_NAME);
  const what = name ? `“${name}”` : `the ${target?.role ?? target?.tag ?? "page"}`;
  const at = point ? ` at ${point.map(Math.round).join(", ")}` : "";
  const [across, down] = delta ?? [0, 0];
  const ways = [
    ...(down ? [`${down > 0 ? "down" : "up"} by ${Math.abs(Math.round(down))} px`] : []),
    ...(across ? [`${across > 0 ? "right" : "left"} by ${Math.abs(Math.round(across))} px`] : []),
  ];
  const sentences = {
    click: `Click ${what}${at}`,
    hover: `Hover over ${what}${at}`,
    type: `Type “${text}”${target ? ` in ${what}` : ""}`,
    press: `Press ${key}`,
    scroll: `Scroll ${ways.join(" and ")}`,
    select: `Select “${text}” in ${what}`,
  };
  return /** @type {Record<string, string>} */ (sentences)[type] ?? type;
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
