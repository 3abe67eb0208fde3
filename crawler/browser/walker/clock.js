// Runs in the page's own world, before its scripts. On request it moves the page's clock forward
// and runs the timers that are then due, so that late content and scripted animations need no wait.

export function installClock() {
  /** Repeating timers up to this long poll or animate. Longer ones turn carousels. */
  const LONGEST_INTERVAL = 500;
  const { apply, construct } = Reflect;
  const { setTimeout: later, clearTimeout: cancel, reportError: report } = window;
  const realNow = performance.now.bind(performance);
  /** @type {Map<number, {run: () => void, delay: number, due: number, repeats: boolean}>} */
  const timers = new Map();
  let skew = 0;
  let wantsFrame = false;
  /** @type {Set<number>} */
  const awaitingFrame = new Set();

  /**
   * A proxy keeps a function looking native to scripts that check.
   * @type {(owner: any, name: string, call: (real: any, self: any, args: any[]) => any) => void}
   */
  const wrap = (owner, name, call) => {
    owner[name] = new Proxy(owner[name], { apply: call });
  };

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (real, _, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return apply(real, window, args);
      const [delay, repeats] = [Number(args[1]) || 0, name === "setInterval"];
      const run = () => {
        if (!repeats) timers.delete(id);
        apply(callback, window, args.slice(2));
      };
      const id = apply(real, window, [run, delay]);
      timers.set(id, { run, delay, due: realNow() + skew + delay, repeats });
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (real, _, args) => {
      timers.delete(Number(args[0]));
      return apply(real, window, args);
    });
  }
  wrap(window, "requestAnimationFrame", (real, _, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(real, window, args);
    wantsFrame = true;
    /** @param {number} time */
    const run = (time) => {
      awaitingFrame.delete(id);
      callback(time + skew);
    };
    const id = apply(real, window, [run]);
    awaitingFrame.add(id);
    return id;
  });
  wrap(window, "cancelAnimationFrame", (real, _, args) => {
    awaitingFrame.delete(Number(args[0]));
    return apply(real, window, args);
  });
  wrap(Performance.prototype, "now", (real, self) => apply(real, self, []) + skew);
  wrap(Date, "now", (real) => real() + skew);
  const { now } = Date;
  window.Date = new Proxy(Date, {
    construct: (real, args, target) => construct(real, args.length ? args : [now()], target),
  });
  Date.prototype.constructor = Date;

  addEventListener("pagetruth-frame", (event) => {
    if (awaitingFrame.size) event.preventDefault();
  });
  addEventListener("pagetruth-clock", (event) => {
    const [step, longest] = /** @type {CustomEvent<string>} */ (event).detail.split(" ");
    /** @param {{delay: number, repeats: boolean}} timer */
    const isHurried = ({ delay, repeats }) =>
      delay <= +longest && (!repeats || delay <= LONGEST_INTERVAL);
    skew += +step;
    const due = [...timers].filter(
      ([, timer]) => isHurried(timer) && timer.due <= realNow() + skew,
    );
    for (const [id, timer] of due.sort((a, b) => a[1].due - b[1].due)) {
      if (!timers.has(id)) continue;
      if (!timer.repeats) apply(cancel, window, [id]);
      try {
        timer.run();
      } catch (error) {
        apply(later, window, [() => report(error)]);
      }
    }
    if (wantsFrame || due.length || [...timers.values()].some(isHurried)) event.preventDefault();
    wantsFrame = false;
  });
}

export const calls = { installClock };
