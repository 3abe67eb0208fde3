// A clock and random numbers that start the same each time that an archived page is shown.

import { apply, construct, wrap, wrapProperty } from "./wrap.js";

/** @type {(text: string) => () => number} Whole numbers of 32 bits, by Marsaglia's xorshift. */
function numbersFrom(text) {
  const state = new Uint32Array([1, 2, 3, 4]);
  for (let at = 0; at < text.length; at++)
    for (let n = 0; n < 4; n++)
      state[n] = Math.imul(state[n] ^ text.charCodeAt(at), 16777619) + (state[(n + 3) % 4] >>> 7);
  return () => {
    const mixed = state[0] ^ (state[0] << 11);
    [state[0], state[1], state[2]] = [state[1], state[2], state[3]];
    state[3] ^= (state[3] >>> 19) ^ mixed ^ (mixed >>> 8);
    return state[3];
  };
}

/** @type {(seed: string) => void} */
function seedRandom(seed) {
  const next = numbersFrom(seed);
  wrap(Math, "random", () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53);
}

/** @type {(seed: string) => void} */
function seedCrypto(seed) {
  const next = numbersFrom(`${seed} crypto`);
  wrap(Crypto.prototype, "getRandomValues", (real, self, args) => {
    const array = apply(real, self, args);
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = next();
    return array;
  });
  /** @type {(digit: string, at: number) => string} Two digits tell a UUID's kind. */
  const drawn = (digit, at) =>
    at === 14 ? digit : (at === 19 ? 8 + (next() % 4) : next() % 16).toString(16);
  if ("randomUUID" in crypto)
    wrap(Crypto.prototype, "randomUUID", (real, self) =>
      apply(real, self, []).replace(/\w/g, drawn),
    );
}

/** @type {(start: number, lag: number) => void} The top document's first reading is `start`. */
function setClock(start, lag) {
  const present = Date.now;
  let behind = window === top ? null : lag;
  const now = () => {
    const time = present();
    behind ??= time - start;
    return time - behind;
  };
  wrap(Date, "now", now);
  window.Date = new Proxy(Date, {
    construct: (real, args, target) => construct(real, args.length ? args : [now()], target),
    apply: (real) => String(construct(real, [now()])),
  });
  Date.prototype.constructor = Date;
  wrapProperty(Performance.prototype, "timeOrigin", "get", (real, self) => {
    return apply(real, self, []) - (behind ?? lag);
  });
  wrapProperty(Intl.DateTimeFormat.prototype, "format", "get", (real, self) => {
    const format = apply(real, self, []);
    return (time = now()) => format(time);
  });
  wrap(Intl.DateTimeFormat.prototype, "formatToParts", (real, self, [time = now()]) =>
    apply(real, self, [time]),
  );
  // The browser goes by the real time, for which such a cookie may have expired long ago.
  wrapProperty(Document.prototype, "cookie", "set", (real, self, [cookie]) => {
    const moved = String(cookie).replace(/(?<=;\s*expires=)[^;]+/i, (date) =>
      new Date(Date.parse(date) + lag).toUTCString(),
    );
    apply(real, self, [lag ? moved : cookie]);
  });
}

export const calls = {
  /** @type {(start: number, lag: number, seed: string, withCrypto: boolean) => void} */
  install(start, lag, seed, withCrypto) {
    const own = `${seed} ${location.host}${location.pathname}`;
    setClock(start, lag);
    seedRandom(own);
    if (withCrypto) seedCrypto(own);
  },
};
