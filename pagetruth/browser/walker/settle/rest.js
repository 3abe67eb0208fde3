// Bringing a page to rest once its scripts are off, and measuring it.

/** @import { ScrollPass } from "./scroll.js" */
import { allElements, clientRectOf, isRendered, openRoots } from "../dom.js";
import { keepChanges, toUndo } from "../undo.js";
import { finishAnimations } from "./animations.js";
import { placeFixed } from "./fixed.js";
import { hideNoscripts } from "./noscript.js";
import { keepRevealed } from "./revealed.js";
import { isVeiled } from "./veil.js";

/**
 * @param {boolean} isTop whether this is the page and not a frame in it
 * @param {ScrollPass} scrollPass
 * @returns {Record<string, boolean>} which flags apply
 */
export function bringToRest(isTop, scrollPass) {
  const found = openRoots();
  const roots = found.map(([root]) => root);
  const [left, top] = [scrollX, scrollY];
  keepChanges();
  hideNoscripts(found);
  toUndo(() => scrollTo({ left, top, behavior: "instant" }));
  if (isTop) scrollTo({ left: 0, top: 0, behavior: "instant" });
  scrollPass.end();
  finishAnimations(roots);
  const tookTurns = keepRevealed();
  scrollPass.glide?.unfold();
  const elements = found.flatMap(([, inRoot]) => inRoot);
  elements.forEach(pausePlayback);
  if (isTop) placeFixed(elements);
  finishAnimations(roots);
  return {
    images_pending: elements.some((e) => e instanceof HTMLImageElement && isAwaited(e)),
    fonts_pending: document.fonts.status === "loading",
    veiled: isTop && isVeiled(),
    pinned: tookTurns || scrollPass.sightings.isPinned,
    virtual_list: isTop && scrollPass.sightings.hasVirtualList,
  };
}

/** @param {Element} element */
export function pausePlayback(element) {
  if (element instanceof HTMLMediaElement) {
    if (!element.paused) toUndo(() => element.play().catch(() => {}));
    element.pause();
  } else if (element instanceof SVGSVGElement) {
    if (!element.animationsPaused()) toUndo(() => element.unpauseAnimations());
    element.pauseAnimations();
  } else if (element instanceof HTMLMarqueeElement) {
    toUndo(() => element.start());
    element.stop();
  }
}

/** @param {HTMLImageElement} image */
function isAwaited(image) {
  // A lazy image that nobody scrolled to has not been asked for.
  return (
    !image.complete && isRendered(image) && (image.loading !== "lazy" || image.currentSrc !== "")
  );
}

/** The part of the document that the screenshot shows, in the document's coordinates. */
export function measurePage() {
  const { width, height, scale } = /** @type {VisualViewport} */ (visualViewport);
  const root = document.scrollingElement ?? document.documentElement;
  // A right-to-left page overflows to the left, where coordinates are negative.
  scrollTo({ left: -1e7, behavior: "instant" });
  const leftmost = scrollX;
  scrollTo({ left: 0, behavior: "instant" });
  const left = leftmost < 0 ? Math.max(leftmost, root.clientWidth - width) : 0;
  return {
    url: location.href,
    contentType: document.contentType,
    left: left - leftmost,
    clientLeft: left - scrollX,
    width,
    height: Math.max(root?.scrollHeight ?? 0, height),
    zoom: scale,
  };
}

/** A number that changes when an element moves, or an image or a font arrives. */
export function fingerprint() {
  let hash = document.fonts.status.length;
  for (const element of allElements()) {
    const { x, y, width, height } = clientRectOf(element);
    const loaded = element instanceof HTMLImageElement ? element.naturalWidth : 0;
    hash = (Math.imul(hash, 31) + Math.round(x * 3 + y * 5 + width * 7 + height * 11) + loaded) | 0;
  }
  return hash;
}
