// The address says which state, or which step of a trajectory, is shown.

/** @param {string} name 0 if it is not a number */
export function numberInAddress(name) {
  return Math.trunc(Number(new URLSearchParams(location.search).get(name))) || 0;
}

/**
 * Steps replace one another in the history, so that Back leaves them all.
 * @type {(query: string, isStep?: boolean) => void}
 */
export function goTo(query, isStep = false) {
  history[isStep ? "replaceState" : "pushState"](null, "", location.pathname + query);
  dispatchEvent(new PopStateEvent("popstate"));
}
