// Whether the pictures and frames that a page did not get would have been seen.

import { allElements, clientRectOf, isRendered } from "../dom.js";

const PIXEL_SIDE = 2;

/** @param {Element} element */
function addressOf(element) {
  if (element instanceof HTMLImageElement) return element.currentSrc || element.src;
  if (element instanceof HTMLIFrameElement) return element.src;
  if (element instanceof HTMLVideoElement) return element.poster;
  return "";
}

/**
 * @param {Element} element
 * @returns {boolean | null} null if that cannot be told
 */
function takesRoom(element) {
  const { width, height } = clientRectOf(element);
  // A picture without a size of its own has none until it comes.
  const awaitsSize =
    element instanceof HTMLImageElement &&
    !(width && height) &&
    !element.hasAttribute("width") &&
    !/width/.test(element.style.cssText);
  const isLarge = Math.min(width, height) > PIXEL_SIDE;
  return isRendered(element, { visibilityProperty: true }) && (isLarge || (awaitsSize && null));
}

export const calls = {
  /**
   * @param {string[]} urls
   * @returns {(boolean | null)[]} for each, null if the document does not tell
   */
  wouldShow(urls) {
    /** @type {Map<string, boolean | null>} */
    const shown = new Map();
    for (const element of allElements()) {
      const backgrounds = getComputedStyle(element).backgroundImage.matchAll(/url\("(.*?)"\)/g);
      for (const address of [addressOf(element), ...[...backgrounds].map((found) => found[1])]) {
        const url = address.split("#")[0];
        if (url && !shown.get(url)) shown.set(url, takesRoom(element));
      }
    }
    return urls.map((url) => shown.get(url) ?? null);
  },
};
