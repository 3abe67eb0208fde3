// Labelling the captures of the queue in turn.

/** @import { Change } from "./labels.js" */
/** @import { Page } from "./stage.js" */
import { causeOf, enqueue, ifIdle, say } from "./actions.js";
import { saveLabel, undoChange, verdictOf } from "./labels.js";
import { clearStage, isOnShow, putOnStage } from "./stage.js";
import { call, find, randomToken } from "./support.js";

/** @typedef {{page: Page, held_out: boolean}} Turn */

export class Queue {
  /** @type {{turn: Turn, change: Change | null}[]} Without a change, it was skipped. */
  #past = [];
  /** @type {Set<string>} */
  #skipped = new Set();
  /** @type {Turn | null} */
  #current = null;
  /** @type {string | null} */
  #held = null;
  /** It outlasts a reload, which so gets the same capture back. */
  #labeller = sessionStorage.getItem("labeller") ?? randomToken();

  constructor() {
    sessionStorage.setItem("labeller", this.#labeller);
    find("#skip").addEventListener("click", () => ifIdle(() => this.#skip()));
    find("#again").addEventListener("click", () => ifIdle(() => this.#again()));
  }

  start() {
    enqueue(() => this.#advance("Is this page fit to train on?"));
  }

  /** @param {string} verdict */
  async label(verdict) {
    const turn = this.#current;
    if (!turn || !isOnShow()) return say("There is no capture on show.", true);
    const change = await saveLabel(turn.page.row.id, verdict, turn.held_out);
    this.#past.push({ turn, change });
    this.#held = null;
    const count = this.#past.filter((step) => step.change).length;
    const saved = verdictOf({ fit: verdict === "fit", reason: verdict });
    await this.#advance(`Saved the last one as ${saved}. ${count} so far.`);
  }

  async undo() {
    const step = this.#past.at(-1);
    if (!step) return say("There is nothing to undo.");
    if (step.change) await undoChange(step.change);
    this.#past.pop();
    this.#skipped.delete(step.turn.page.row.id);
    await this.#advance(step.change ? "Your label is undone." : "No longer skipped.", step.turn);
  }

  async #skip() {
    if (!this.#current) return say("There is no capture on show.", true);
    this.#past.push({ turn: this.#current, change: null });
    this.#skipped.add(this.#current.page.row.id);
    await this.#advance("Skipped.");
  }

  async #again() {
    if (find("#again").dataset.unskips) this.#skipped.clear();
    find("#stage").focus();
    await this.#advance("Is this page fit to train on?");
  }

  /**
   * What was done stays done, whatever becomes of the next capture.
   * @type {(done: string, back?: Turn) => Promise<void>}
   */
  async #advance(done, back) {
    this.#current = back ?? null;
    clearStage(null);
    try {
      const answer = await call("POST", "/api/queue", {
        turn: this.#past.length,
        skipped: [...this.#skipped],
        labeller: this.#labeller,
        leaving: this.#held,
        returning: back?.page.row.id,
      });
      this.#current = back ?? (answer.page ? answer : null);
      this.#held = this.#current?.page.row.id ?? null;
      if (this.#current) await putOnStage(this.#current.page);
      else this.#sayWhatIsLeft(answer.skipped, answer.with_others);
      say(this.#current || this.#past.length ? done : "");
    } catch (error) {
      say(done);
      const way = this.#current ? " You can skip it." : "";
      offer(`The next capture could not be shown: ${causeOf(error)}.${way}`, "Try again");
    }
  }

  /** @type {(skipped: number, withOthers: number) => void} */
  #sayWhatIsLeft(skipped, withOthers) {
    const others = withOthers ? ` ${withOthers.toLocaleString()} more with other people.` : "";
    if (skipped) {
      offer(
        `${skipped.toLocaleString()} that you skipped still unlabelled.${others}`,
        "Go through them again",
        true,
      );
    } else if (withOthers)
      offer(`Other people have the last ${withOthers.toLocaleString()}.`, "Look again");
    else offer("Nothing is left to label. Next: pagetruth train", "Look again");
  }
}

/** @type {(message: string, action: string, unskips?: boolean) => void} */
function offer(message, action, unskips = false) {
  find("#empty p").textContent = message;
  find("#again").textContent = action;
  find("#again").dataset.unskips = unskips ? "yes" : "";
  find("#empty").hidden = false;
}
