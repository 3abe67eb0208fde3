// Keeping the page where it is. The network gate stops whatever gets past this.

let hasTriedToLeave = false;
/** @type {string[]} Where the page's router was kept from going. */
export const refusedRoutes = [];

export function guardPage() {
  /** @type {any} */ (window).navigation?.addEventListener("navigate", stayUnlessSamePage);
  addEventListener("submit", refuse, true);
}

/** @param {any} event Tabs and dialogs may keep their state in the query or the fragment. */
function stayUnlessSamePage(event) {
  const { pathname, hash } = new URL(event.destination.url);
  const isRoute = /^#!?\//.test(hash) && hash.split("?")[0] !== location.hash.split("?")[0];
  const { sameDocument, url } = event.destination;
  if (sameDocument && pathname === location.pathname && !isRoute) return;
  if (sameDocument) refusedRoutes.push(url);
  refuse(event);
}

/** @param {Event} event */
function refuse(event) {
  hasTriedToLeave = true;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Since this was last asked. */
export function triedToLeave() {
  const answer = hasTriedToLeave;
  hasTriedToLeave = false;
  return answer;
}

/** A router that has drawn another page draws this one again when it hears of the address. */
export function recallRoute() {
  dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
}
