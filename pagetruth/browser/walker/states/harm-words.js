// The words of controls that buy, send, accept, delete or sign out. Links are judged by the same.

import ACTION_WORDS from "../../../net/urls/action_words.json" with { type: "json" };
import { anyOf, folded } from "../overlays/words.js";

/** @type {(groups: {spaced: string[], joined?: string[]}[], script: "spaced" | "joined") => string} */
function patternOfGroups(groups, script) {
  const lines = groups.flatMap((group) => group[script] ?? []);
  return folded(anyOf(lines.join())).replaceAll("_", "(?!\\p{L})");
}

const CAPTION_GROUPS = [
  ACTION_WORDS.signOut,
  ACTION_WORDS.always,
  ACTION_WORDS.onRecord,
  ACTION_WORDS.nouns,
  ACTION_WORDS.onControl,
];

export const HARMS = new RegExp(
  `(?<!\\p{L})(${patternOfGroups(CAPTION_GROUPS, "spaced")})|${patternOfGroups(CAPTION_GROUPS, "joined")}`,
  "u",
);

/** Matched against ids, classes, addresses and handlers, with their words set apart. */
export const HARM_NAME = new RegExp(
  `\\b(${patternOfGroups([ACTION_WORDS.icons, ACTION_WORDS.names], "spaced")})\\b`,
);
