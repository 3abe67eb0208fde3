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

/** @type {(method: string, path: string, body?: unknown) => Promise<any>} */
export async function call(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const answer = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (answer.ok) return answer.json();
  const fallback = { error: `${path} answered ${answer.status}` };
  throw new Error((await answer.json().catch(() => fallback)).error);
}
