// A page's states as a strip, each with the action that led to it. The address says which is shown.

/** @import { Labelled } from "./details.js" */
/** @import { Action } from "./sentences.js" */
/** @import { Page } from "./stage.js" */
import { goTo, numberInAddress } from "./address.js";
import { drawActions } from "./marks.js";
import { sentenceOf } from "./sentences.js";
import { bringIntoView, putOnStage } from "./stage.js";
import { call, find, findAll, make } from "./support.js";

/**
 * @typedef {object} Summary
 * @property {{kind: string, widget: string | null, actions: Action[], scroll: number}} state
 * @property {{width: number, height: number}} screenshot
 * @property {number} scale
 * @property {number | null} before
 * @property {(Labelled | null)[]} targets
 */

export class StateStrip {
  /** @type {(Summary | null)[]} A state whose record cannot be read is null. */
  #states = [];
  #path = "";

  /** The number of the state in the address, or 0 for the page itself. */
  get chosen() {
    const number = numberInAddress("state");
    return this.#has(number) ? number : 0;
  }

  /** @param {Page} page */
  async load({ row }) {
    if (!row.states) return;
    this.#path = `/pages/${row.id}`;
    this.#states = await call("GET", `${this.#path}/states`);
    const entries = this.#states.map((own, index) => {
      const before = own?.state.kind === "scroll" ? [] : this.#before(own, "thumbnail");
      const src = `${this.#path}/states/${index + 1}/thumbnail`;
      const after = own ? [picture(src, own.screenshot)] : [];
      return this.#entry(index + 1, `${index + 1}. ${captionOf(own)}`, [...before, ...after]);
    });
    const top = picture(`${this.#path}/thumbnail`, { width: 400, height: 300 });
    find("#strip").replaceChildren(this.#entry(0, "Whole page", [top]), ...entries);
    find("#states").hidden = false;
  }

  /** @param {number} by */
  move(by) {
    if (this.#has(this.chosen + by)) this.#choose(this.chosen + by);
  }

  /** @param {Page} page */
  async show(page) {
    if (this.#states.includes(null)) await this.load(page); // the file may be back
    const number = this.chosen;
    const own = this.#states[number - 1];
    for (const button of findAll("#strip button"))
      button.ariaCurrent = Number(button.value) === number ? "true" : null;
    find("#strip [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    find("#caption").textContent = number ? `State ${number}: ${captionOf(own)}` : "";
    const record = await putOnStage(page, number ? `/states/${number}` : "");

    const before = this.#before(own, "screenshot");
    find("#before").replaceChildren(make("figcaption", {}, "Before"), ...before);
    find("#before").hidden = !before.length;
    const appeared = new Set(own?.state.widget ? record.state?.appeared : []);
    const box = record.elements.find((e) => appeared.has(e.id) && e.visible_box)?.visible_box;
    if (box) bringIntoView(box[1], record);
  }

  /** @param {number} number */
  #has(number) {
    return number >= 0 && number <= this.#states.length;
  }

  /** @param {number} number */
  #choose(number) {
    if (number !== this.chosen) goTo(number ? `?state=${number}` : "", this.chosen > 0);
  }

  /** @type {(number: number, caption: string, pictures: HTMLElement[]) => HTMLElement} */
  #entry(number, caption, pictures) {
    const own = { onclick: () => this.#choose(number), value: String(number), title: caption };
    const button = make("button", own, make("span", {}, ...pictures), caption);
    button.dataset.key = String(number);
    return make("li", {}, button);
  }

  /**
   * The picture before a state, if there is one, with its actions drawn on it.
   * @type {(own: Summary | null, file: string) => HTMLElement[]}
   */
  #before(own, file) {
    if (!own?.before) return [];
    const { width, height } = own.screenshot;
    const size = Math.max(width, height) / (file === "thumbnail" ? 16 : 50);
    const marks = drawActions(own.state.actions, own.screenshot, size);
    const earlier = picture(`${this.#path}/states/${own.before}/${file}`, own.screenshot);
    return [make("span", { className: "marked" }, earlier, marks)];
  }
}

/**
 * With its size, the strip can be scrolled to it before it has loaded.
 * @type {(src: string, size: {width: number, height: number}) => HTMLElement}
 */
const picture = (src, { width, height }) =>
  make("img", { src, width, height, alt: "", loading: "lazy" });

/**
 * Distances are in CSS pixels, as for trajectories.
 * @param {Summary | null} own
 */
function captionOf(own) {
  if (!own) return "Missing or damaged";
  const { state, scale, targets } = own;
  const inCss = (/** @type {number[] | undefined} */ pair) => pair?.map((value) => value / scale);
  const deeds = state.actions.flatMap(({ type, point, delta }, index) => {
    const target = targets[index] ?? undefined;
    if (type === "scroll" && !target) return []; // `place` has their sum
    return sentenceOf(
      { type, point: inCss(target ? undefined : point), delta: inCss(delta) },
      target,
    );
  });
  const widget = state.widget?.replace("_", " ");
  const effect = widget && (deeds.length ? ` opens ${widget}` : `Shows ${widget}`);
  const place = state.scroll ? `Scrolled to ${Math.round(state.scroll / scale)} px` : "";
  const parts = [deeds.join(", ") + (effect ?? ""), place];
  return parts.filter(Boolean).join(". ") || "First screen";
}
