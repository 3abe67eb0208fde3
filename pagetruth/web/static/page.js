// What every page of the app does.

import { find, randomToken } from "./support.js";

// The back button may bring a page from memory, with labels that have changed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

/** Until people give their names, each browser has its own, so that none overwrites another. */
export function ownName() {
  const name = localStorage.getItem("name")?.trim();
  if (name) return name;
  localStorage.setItem(
    "name",
    `${document.documentElement.dataset.user}-${randomToken().slice(0, 4)}`,
  );
  return ownName();
}

const field = find("#name");
if (field) {
  field.value = ownName();
  field.addEventListener("input", () => localStorage.setItem("name", field.value));
  field.addEventListener("blur", () => {
    field.value = ownName();
  });
}
