// Actions in words, for states and trajectories.

/** @import { Labelled } from "./details.js" */

/** @typedef {{type: string, point?: number[], delta?: number[], text?: string, key?: string}} Action */

const LONGEST_NAME = 80;

/** @type {(action: Action, target: Labelled | undefined) => string} */
export function sentenceOf({ type, point, delta, text, key }, target) {
  const name = (target?.name || target?.text)?.trim().slice(0, LONGEST_NAME);
  const what = name ? `“${name}”` : `the ${target?.role ?? target?.tag ?? "page"}`;
  const at = point ? ` at ${point.map(Math.round).join(", ")}` : "";
  const [across, down] = delta ?? [0, 0];
  const ways = [
    ...(down ? [`${down > 0 ? "down" : "up"} by ${Math.abs(Math.round(down))} px`] : []),
    ...(across ? [`${across > 0 ? "right" : "left"} by ${Math.abs(Math.round(across))} px`] : []),
  ];
  const sentences = {
    click: `Click ${what}${at}`,
    tap: `Tap ${what}${at}`,
    hover: `Hover over ${what}${at}`,
    type: `Type “${text}”${target ? ` in ${what}` : ""}`,
    press: `Press ${key}`,
    escape: "Press Escape",
    scroll: `Scroll ${ways.join(" and ")}${target ? ` in ${what}` : ""}`,
    select: `Select “${text}” in ${what}`,
  };
  return /** @type {Record<string, string>} */ (sentences)[type] ?? type;
}
