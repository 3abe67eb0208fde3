// The page's time, which runs ahead of the real one.

import { apply, construct, wrap, wrapProperty } from "./wrap.js";

export const realNow = performance.now.bind(performance);
export const skew = { ms: 0 };
export const pageNow = () => realNow() + skew.ms;

/** Every clock that a script can read must agree. */
export function skewClocks() {
  wrap(Performance.prototype, "now", (real, self) => apply(real, self, []) + skew.ms);
  wrap(Date, "now", (real) => real() + Math.round(skew.ms));
  const { now } = Date;
  window.Date = new Proxy(Date, {
    construct: (real, args, target) => construct(real, args.length ? args : [now()], target),
  });
  Date.prototype.constructor = Date;
  skewProperty(AnimationTimeline.prototype, "currentTime");
  skewProperty(Animation.prototype, "startTime");
}

/** @type {(prototype: object, name: string) => void} */
function skewProperty(prototype, name) {
  /** @type {(time: unknown, by: number) => unknown} A scroll timeline's times are not numbers. */
  const moved = (time, by) => (typeof time === "number" ? time + by : time);
  wrapProperty(prototype, name, "get", (real, self) => moved(apply(real, self, []), skew.ms));
  wrapProperty(prototype, name, "set", (real, self, [time]) =>
    apply(real, self, [moved(time, -skew.ms)]),
  );
}
