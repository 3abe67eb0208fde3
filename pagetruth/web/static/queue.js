// Labelling the captures of the queue in turn.

/** @import { Change } from "./changes.js" */
/** @import { Page } from "./stage.js" */
import { causeOf, enqueue, ifIdle, say } from "./actions.js";
import { saveLabel, undoChange, undoUnconfirmed } from "./changes.js";
import { verdictOf } from "./labels.js";
import { clearStage, isOnShow, offer, putOnStage } from "./stage.js";
import { call, find, randomToken } from "./support.js";

/** @typedef {{page: Page, held_out: boolean}} Turn */

const QUESTION = "Is this page fit to train on?";
/** No one judges a capture in fewer milliseconds, so a press that soon was meant for the last. */
const GLANCE = 500;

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
  }

  start() {
    enqueue(() => this.#advance(QUESTION));
  }

  /** @param {string} verdict */
  async label(verdict) {
    const turn = this.#current;
    if (!turn || !isOnShow()) return say("There is no capture on show.", true);
    const change = await saveLabel(turn.page.row.id, verdict, { held_out: turn.held_out });
    this.#past.push({ turn, change });
    this.#held = null;
    const count = this.#past.filter((step) => step.change).length;
    const saved = verdictOf({ fit: verdict === "fit", reason: verdict });
    await this.#advance(`Saved the last one as ${saved}. ${count} so far.`);
  }

  async undo() {
    if (await undoUnconfirmed()) return say("Your label is undone.");
    const step = this.#past.at(-1);
    if (!step) return say("There is nothing to undo.");
    if (step.change) await undoChange(step.change);
    this.#past.pop();
    this.#skipped.delete(step.turn.page.row.id);
    await this.#advance(step.change ? "Your label is undone." : "No longer skipped.", step.turn);
  }

  async #skip() {
    if (!this.#current) return say("There is no capture on show.", true);
    await undoUnconfirmed();
    this.#past.push({ turn: this.#current, change: null });
    this.#skipped.add(this.#current.page.row.id);
    await this.#advance("Skipped.");
  }

  #again = () => ifIdle(() => this.#advance(QUESTION));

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
      if (this.#current) await new Promise((resolve) => setTimeout(resolve, GLANCE));
    } catch (error) {
      say(done);
      const way = this.#current ? " You can skip it." : "";
      offer(
        `The next capture could not be shown: ${causeOf(error)}${way}`,
        "Try again",
        this.#again,
      );
    }
  }

  /** @type {(skipped: number, withOthers: number) => void} */
  #sayWhatIsLeft(skipped, withOthers) {
    const others = withOthers ? ` ${withOthers.toLocaleString()} more with other people.` : "";
    if (skipped) {
      const message = `${skipped.toLocaleString()} that you skipped still unlabelled.${others}`;
      offer(message, "Go through them again", () => {
        this.#skipped.clear();
        this.#again();
      });
    } else if (withOthers)
      offer(
        `Other people have the last ${withOthers.toLocaleString()}.`,
        "Look again",
        this.#again,
      );
    else {
      const next = find("#stage").dataset.next;
      offer(`Nothing is left to label. Next: ${next}`, "Look again", this.#again);
    }
  }
}
