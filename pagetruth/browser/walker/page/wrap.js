/**
 * Stand between the page and one of its functions. A proxy still looks native to scripts that check.
 * @type {(owner: any, name: string, call: (real: any, self: any, args: any[]) => any) => void}
 */
export function wrap(owner, name, call) {
  owner[name] = new Proxy(owner[name], { apply: call });
}

/** @type {(owner: object, name: string, part: "get" | "set", call: Parameters<typeof wrap>[2]) => void} */
export function wrapProperty(owner, name, part, call) {
  const property = Object.getOwnPropertyDescriptor(owner, name) ?? {};
  if (property[part]) wrap(property, part, call);
  Object.defineProperty(owner, name, property);
}

export const { apply, construct } = Reflect;

/**
 * Answer the walker, which can only send an event and see whether it was cancelled.
 * @type {(question: string, reply: (detail: string, event: Event) => unknown) => void}
 */
export function answer(question, reply) {
  addEventListener(`pagetruth-${question}`, (event) => {
    if (reply(/** @type {CustomEvent<string>} */ (event).detail, event)) event.preventDefault();
  });
}
