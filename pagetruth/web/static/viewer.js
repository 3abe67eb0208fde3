// The keys and buttons of the page that shows a capture.

import { enqueue, ifIdle } from "./actions.js";
import { Queue } from "./queue.js";
import { Single } from "./single.js";
import { layer } from "./stage.js";
import { find, findAll } from "./support.js";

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
  const control = /^\w$/.test(event.key) && find(`[data-key="${event.key.toLowerCase()}"]`);
  if (control && (!event.repeat || control.dataset.step)) control.click();
});

find("#stage").focus({ preventScroll: true });
session.start();
