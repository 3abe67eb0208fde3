// Looking into one given capture, and labelling it.

/** @import { Change } from "./labels.js" */
/** @import { Page } from "./stage.js" */
import { causeOf, enqueue, say } from "./actions.js";
import { removeLabel, saveLabel, showLabels, undoChange } from "./labels.js";
import { putOnStage } from "./stage.js";
import { StateStrip } from "./states.js";
import { call, find } from "./support.js";
import { Player } from "./trajectories.js";

export class Single {
  /** @type {Change[]} */
  #past = [];

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    find("#remove").addEventListener("click", () => enqueue(() => this.#note(removeLabel(id))));
    find("#clear").addEventListener("click", () => enqueue(() => this.#note(removeLabel(id, ""))));
    find("#name").addEventListener("change", () => enqueue(() => this.#refresh()));
  }

  start() {
    enqueue(async () => {
      /** @type {Page} */
      const page = await call("GET", `/api/pages/${this.id}`);
      const { score, row } = page;
      if (score) {
        const verdict = `Scored ${score.value.toFixed(2)}, ${score.fit ? "fit" : "unfit"}`;
        find("#score").textContent =
          `${verdict}: ${score.reasons.join("; ")} (model ${score.model})`;
      }
      say(await showLabels(this.id));
      const strip = new StateStrip();
      const show = async (state = 0) => {
        await putOnStage(page, state ? `/states/${state}` : "");
        strip.mark(state);
      };
      await (row.trajectories ? new Player(page, show).load() : show());
      if (!row.states) return;
      await strip.load(`/pages/${this.id}`, (state) => enqueue(() => show(state)));
      strip.mark(0);
    });
  }

  /** @param {string} verdict */
  label(verdict) {
    return this.#note(saveLabel(this.id, verdict, false));
  }

  async undo() {
    const change = this.#past.at(-1);
    if (!change) return say("There is nothing to undo.");
    await undoChange(change);
    this.#past.pop();
    await this.#refresh("Undone. ");
  }

  /** @param {Promise<Change>} saving */
  async #note(saving) {
    this.#past.push(await saving);
    await this.#refresh("Saved. ");
  }

  async #refresh(done = "") {
    const now = showLabels(this.id).catch((e) => `The labels could not be read: ${causeOf(e)}`);
    say(done + (await now));
  }
}
