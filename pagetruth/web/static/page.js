// What every page of the app does.

import { ownName } from "./names.js";
import { find } from "./support.js";

// The back button may bring a page from memory, with labels that have changed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const importer = find("#importer");
if (importer) importer.value = ownName();
