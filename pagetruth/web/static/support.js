// What the app's scripts share. Crawled text is only ever set as text.

/** @param {string} selector */
export const find = (selector) =>
  /** @type {HTMLInputElement} */ (document.querySelector(selector));

/** @param {string} selector */
export const findAll = (selector) => [
  .../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(selector)),
];

/** @type {(tag: string, properties: Record<string, unknown>, ...content: (Node | string)[]) => HTMLElement} */
export function make(tag, properties, ...content) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...content);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string | number>) => SVGElement} */
export function makeShape(tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, `${value}`);
  return shape;
}

/**
 * The store's terms in plain words.
 * @type {Record<"flags" | "hidden" | "doubts" | "unfit", Record<string, string>>}
 */
export const WORDS = JSON.parse(find("[data-words]")?.dataset.words ?? "{}");

export function randomToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The server has answered that it did nothing. After any other error, it may have. */
export class Refusal extends Error {}

const CHANGE_TIMEOUT = 20_000;

/** @type {(method: string, path: string, body?: unknown) => Promise<any>} */
export async function call(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const signal = method === "GET" ? null : AbortSignal.timeout(CHANGE_TIMEOUT);
  const request = fetch(path, { method, headers, signal, body: JSON.stringify(body) });
  const answer = await request.catch(() => Promise.reject(new Error("The app did not answer.")));
  if (answer.ok) return answer.json();
  const fallback = { error: `${path} answered ${answer.status}.` };
  const { error } = await answer.json().catch(() => fallback);
  throw answer.status < 500 ? new Refusal(error) : new Error(error);
}
