// The keys and buttons of the page that shows a capture.

import { enqueue, ifIdle, say, warn } from "./actions.js";
import { ownName, takeName } from "./names.js";
import { Queue } from "./queue.js";
import { Single } from "./single.js";
import { layer } from "./stage.js";
import { find, findAll } from "./support.js";

const ARROWS = new Map([
  ["ArrowLeft", -1],
  ["ArrowRight", 1],
]);

const [stage, nameField] = [find("#stage"), find("#name")];
const single = stage.dataset.page ? new Single(stage.dataset.page) : null;
const session = single ?? new Queue();
const focusStage = () => stage.focus({ preventScroll: true });

for (const button of findAll("[data-verdict]")) {
  const label = () => session.label(button.dataset.verdict ?? "");
  button.addEventListener("click", () => (single ? enqueue : ifIdle)(label));
}
find("#undo").addEventListener("click", () => enqueue(() => session.undo()));
// A button that kept the focus would be pressed again by Space, and by Enter for as long as it is held.
find("#labelling").addEventListener("click", (event) => event.detail && focusStage());
find("#labelling").addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});

nameField.value = ownName();
nameField.addEventListener("change", () => useName(nameField.value.trim()));
addEventListener("storage", ({ key }) => key === "name" && useName(""));

/** @param {string} name empty to keep the one that the browser has */
function useName(name) {
  const use = async () => {
    try {
      await takeName(name);
    } finally {
      nameField.value = ownName();
    }
    if (single) await single.refresh();
    else say(`You are labelling as ${ownName()}.`);
  };
  enqueue(use, false);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (find("dialog[open]")) return;
  if (event.target === nameField || event.target === find("#find")) {
    if (event.key === "Enter" || event.key === "Escape") focusStage();
    return;
  }
  if (event.key === "Escape") layer.pin(undefined);
  const step = ARROWS.get(event.key);
  if (single && step) {
    event.preventDefault();
    single.move(step);
  }
  const control = /^\w$/.test(event.key) && find(`[data-key="${event.key.toLowerCase()}"]`);
  if (control && single?.showsPart && control.closest(".verdicts"))
    warn("The label keys are off until the whole page is shown.");
  else if (control && (!event.repeat || control.dataset.step)) control.click();
});

focusStage();
session.start();
