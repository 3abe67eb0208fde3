// What runs in the page's own world, before its scripts.

import { installClock } from "./clock.js";
import { noteConfirmingLinks } from "./confirming.js";
import { noteInputListeners } from "./input.js";

export const calls = {
  install() {
    installClock();
    noteInputListeners();
    noteConfirmingLinks();
  },
};
