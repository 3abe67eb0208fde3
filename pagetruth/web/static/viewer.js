// The keys and buttons of the page that shows a capture.

import { enqueue, ifIdle, say } from "./actions.js";
import { Queue } from "./queue.js";
import { Single } from "./single.js";
import { layer } from "./stage.js";
import { find, findAll } from "./support.js";
import { isStepping } from "./trajectories.js";

const id = find("#stage").dataset.page;
const session = id ? new Single(id) : new Queue();

for (const button of findAll("[data-verdict]")) {
  const label = () => session.label(button.dataset.verdict ?? "");
  button.addEventListener("click", () => (id ? enqueue : ifIdle)(label));
}
find("#undo").addEventListener("click", () => enqueue(() => session.undo()));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === find("#name") || event.target === find("#find")) {
    if (event.key === "Enter" || event.key === "Escape")
      find("#stage").focus({ preventScroll: true });
    return;
  }
  if (event.key === "Escape") layer.pin(undefined);
  if (isStepping() && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
    event.preventDefault();
    find(event.key === "ArrowLeft" ? "#step-back" : "#step-on").click();
  }
  const control = /^\w$/.test(event.key) && find(`[data-key="${event.key.toLowerCase()}"]`);
  // A digit could be meant as a step's number, and a label is on the page, which is not on show.
  if (control && isStepping() && control.closest(".verdicts"))
    say("The label keys are off while a trajectory is shown.");
  else if (control && (!event.repeat || control.dataset.step)) control.click();
});

find("#stage").focus({ preventScroll: true });
session.start();
