// Looking into one given capture, and labelling it.

/** @import { Change } from "./changes.js" */
/** @import { Page } from "./stage.js" */
import { causeOf, enqueue, say } from "./actions.js";
import { removeLabel, saveLabel, undoChange, undoUnconfirmed } from "./changes.js";
import { showLabels } from "./labels.js";
import { offer } from "./stage.js";
import { StateStrip } from "./states.js";
import { call, find, findAll } from "./support.js";
import { Player } from "./trajectories.js";

export class Single {
  /** @type {Change[]} */
  #past = [];
  /** @type {Page | undefined} */
  #page;
  #strip = new StateStrip();
  #player = new Player();
  #requests = 0;

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    /** @type {(button: HTMLElement, change: () => Promise<Change>) => void} */
    const onClick = (button, change) =>
      button.addEventListener("click", () => enqueue(() => this.#note(change())));
    onClick(find("#remove"), () => removeLabel(id));
    onClick(find("#clear-all"), () => removeLabel(id, ""));
    for (const button of findAll("#dispute button"))
      onClick(button, () => saveLabel(id, button.value, { settles: true }));
    find("#clear").addEventListener("click", () => document.querySelector("dialog")?.showModal());
    addEventListener("popstate", () => this.start());
  }

  /** Whether a state or a trajectory is shown, and not the page that a label is about. */
  get showsPart() {
    return this.#player.isChosen || this.#strip.chosen > 0;
  }

  /** Shows what the address names. Screens that a held key has already passed are not loaded. */
  start() {
    const own = ++this.#requests;
    enqueue(async () => (own === this.#requests ? this.#show() : undefined));
  }

  /** @param {number} by */
  move(by) {
    (this.#player.isChosen ? this.#player : this.#strip).move(by);
  }

  /** @param {string} verdict */
  label(verdict) {
    return this.#note(saveLabel(this.id, verdict, {}));
  }

  async undo() {
    if (!(await undoUnconfirmed())) {
      const change = this.#past.at(-1);
      if (!change) return say("There is nothing to undo.");
      await undoChange(change);
      this.#past.pop();
    }
    await this.refresh("Undone. ");
  }

  async refresh(done = "") {
    const now = showLabels(this.id).catch((e) => `The labels could not be read: ${causeOf(e)}`);
    say(done + (await now));
  }

  async #show() {
    try {
      this.#page ??= await this.#load();
      await this.#player.show(this.#page);
      if (!this.#player.isChosen) await this.#strip.show(this.#page);
    } catch (error) {
      offer(`This could not be shown: ${causeOf(error)}`, "Try again", () => this.start());
    }
  }

  async #load() {
    /** @type {Page} */
    const page = await call("GET", `/api/pages/${this.id}`);
    if (page.score) {
      const { value, fit, reasons, model } = page.score;
      const verdict = `Scored ${value.toFixed(2)}, ${fit ? "fit" : "unfit"}`;
      find("#score").textContent = `${verdict}: ${reasons.join("; ")} (model ${model})`;
    }
    await Promise.all([this.refresh(), this.#strip.load(page), this.#player.load(page)]);
    return page;
  }

  /** @param {Promise<Change>} saving */
  async #note(saving) {
    this.#past.push(await saving);
    await this.refresh("Saved. ");
  }
}
