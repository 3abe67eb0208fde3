// What freezing and labelling change in a page, so that whoever drives it gets it back as it was.

/** @type {(() => void)[]} */
let steps = [];

/** @param {() => void} step */
export function toUndo(step) {
  steps.push(step);
}

/** The changes made so far are meant to stay. */
export function keepChanges() {
  steps = [];
}

export function undoChanges() {
  for (const step of steps.reverse()) step();
  steps = [];
}
