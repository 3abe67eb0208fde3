// The labeller's name, which all tabs of a browser share.

import { call, randomToken } from "./support.js";

const PREFIX = `${document.documentElement.dataset.user}-`;

/** Until people give their names, each browser has its own, so that none overwrites another. */
export function ownName() {
  const name = localStorage.getItem("name")?.trim();
  if (name) return name;
  localStorage.setItem("name", PREFIX + randomToken().slice(0, 4));
  return ownName();
}

/** @param {string} name */
const isMadeUp = (name) =>
  name.startsWith(PREFIX) && /^[0-9a-f]{4}$/.test(name.slice(PREFIX.length));

/**
 * The labels made so far go with the first name given. Any later name is another person's.
 * @param {string} name
 */
export async function takeName(name) {
  const old = ownName();
  if (!name || name === old) return;
  if (isMadeUp(old)) await call("POST", "/api/rename", { old, new: name });
  localStorage.setItem("name", name);
}
