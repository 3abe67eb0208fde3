// Finding consent notices, declining them, and taking away those that cannot be declined.
//
// A notice is the smallest block that both speaks of consent and offers a choice. It counts only
// if it floats over the page, or calls itself a consent notice and stands at the page's edge.

import {
  allElements,
  attributeOf,
  childNodesOf,
  clientRectOf,
  elementAbove,
  forceStyle,
  isRendered,
  matchesSelector,
  openRoots,
  openShadowRootOf,
} from "../dom.js";
import {
  ACCEPT,
  CUES,
  DECLINE,
  DISMISS,
  folded,
  ONLY_NEEDED,
  PAYMENT,
  TOPIC,
} from "./consent-words.js";

const SELF_DESCRIPTION = /cookie|consent|gdpr|\bcmp\b|\bcc[-_](window|banner)/i;
const CONTROLS = "button, a, input[type=button], input[type=submit], [role=button], [onclick]";
const REAL_CONTENT = "main, article, nav, textarea, input[type=password], input[type=email]";
const MAX_NOTICE_LENGTH = 6000;
const MAX_LABEL_LENGTH = 60;
const MAX_CLIMB = 10;
const MAX_MENTIONS = 200;

/** @param {Element} element */
const isOnShow = (element) =>
  isRendered(element, { opacityProperty: true, visibilityProperty: true });

/** @param {Element} element */
function* selfAndAbove(element) {
  /** @type {Element | null} */
  let above = element;
  for (
    ;
    above && above !== document.body && above !== document.documentElement;
    above = elementAbove(above)
  ) {
    yield above;
  }
}

/** @param {Element} element itself and all within it, through open shadow roots */
function allWithin(element) {
  const found = [element];
  for (const next of found) {
    for (const child of [...childNodesOf(next), ...(openShadowRootOf(next)?.children ?? [])]) {
      if (child instanceof Element) found.push(child);
    }
  }
  return found;
}

/** @param {Element[]} elements */
function shownTextOf(elements) {
  const texts = elements
    .filter(isOnShow)
    .flatMap(childNodesOf)
    .filter((node) => node instanceof Text);
  return folded(texts.map((text) => text.data).join(" "));
}

/** @param {Element} element */
function floats(element) {
  return (
    /fixed|sticky/.test(getComputedStyle(element).position) ||
    matchesSelector(element, "dialog, [role=dialog], [role=alertdialog]")
  );
}

/** @param {Element} element */
function callsItselfNotice(element) {
  return SELF_DESCRIPTION.test(
    ["id", "class", "aria-label"].map((n) => attributeOf(element, n)).join(" "),
  );
}

/** @param {Element} element */
export function isInOverlay(element) {
  return isOnShow(element) && [...selfAndAbove(element)].some(floats);
}

/** @param {Element} element */
function isBannerInFlow(element) {
  const { top, height, width } = clientRectOf(element);
  const isAtTop = top + scrollY < 80 && height < innerHeight / 2 && width > innerWidth * 0.8;
  return (
    callsItselfNotice(element) && (isAtTop || getComputedStyle(element).position === "absolute")
  );
}

/** @param {Element[]} elements */
function choicesAmong(elements) {
  return elements.flatMap((element) => {
    if (!isOnShow(element)) return [];
    const looksClickable =
      element.childElementCount === 0 && getComputedStyle(element).cursor === "pointer";
    if (!matchesSelector(element, CONTROLS) && !looksClickable) return [];
    const written =
      element instanceof HTMLInputElement ? element.value : element.textContent?.trim();
    const label = folded(written || (attributeOf(element, "aria-label") ?? ""));
    if (label.length > MAX_LABEL_LENGTH) return [];
    const declines = (DECLINE.test(label) || ONLY_NEEDED.test(label)) && !PAYMENT.test(label);
    const decides = declines || ACCEPT.test(label);
    return decides || DISMISS.test(label) ? { element, declines, decides } : [];
  });
}

/** @param {Element[]} elements */
function holdsRealContent(elements) {
  return elements.some((element) => matchesSelector(element, REAL_CONTENT) && isOnShow(element));
}

function elementsOnTopic() {
  const found = new Set();
  for (const [root, [firstElement]] of openRoots()) {
    const whole = root instanceof ShadowRoot ? root : firstElement;
    if (!whole || !TOPIC.test(whole.textContent ?? "")) continue;
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && found.size < MAX_MENTIONS) {
      const text = texts.currentNode;
      const parent = TOPIC.test(text.nodeValue ?? "") && elementAbove(text);
      if (parent && isOnShow(parent)) found.add(parent);
    }
  }
  return /** @type {Element[]} */ ([...found]);
}

/**
 * @param {boolean} isFramed whether this whole document floats over its page
 * @returns {Element[]}
 */
function findNotices(isFramed) {
  const [tried, notices] = [new Set(), new Set()];
  for (const mention of elementsOnTopic()) {
    const above = [...selfAndAbove(mention)];
    const outermost = above.findLastIndex((element) => floats(element) || isBannerInFlow(element));
    const blocks = isFramed ? [...above, document.body] : above.slice(0, outermost + 1);
    for (const block of blocks.slice(0, MAX_CLIMB)) {
      if (tried.has(block)) break;
      tried.add(block);
      const elements = allWithin(block);
      const text = shownTextOf(elements);
      if (text.length > MAX_NOTICE_LENGTH || holdsRealContent(elements)) break;
      const choices = choicesAmong(elements);
      const signs =
        new Set(text.match(CUES)).size + Number(choices.some((choice) => choice.decides));
      if (choices.length && signs + Number(blocks.some(callsItselfNotice)) >= 2) {
        notices.add(wholeNotice(block, blocks));
        break;
      }
    }
  }
  return [...notices];
}

/**
 * Widen a notice to its frame and backdrop, but not to a page that floats as a whole.
 * @type {(block: Element, blocks: Element[]) => Element}
 */
function wholeNotice(block, blocks) {
  let whole = block;
  const length = shownTextOf(allWithin(block)).length;
  for (const wider of blocks.slice(blocks.indexOf(block) + 1)) {
    const elements = allWithin(wider);
    const allowance =
      callsItselfNotice(wider) || matchesSelector(wider, "dialog, [role*=dialog]")
        ? MAX_NOTICE_LENGTH
        : 200;
    if (holdsRealContent(elements) || shownTextOf(elements).length > length + allowance) break;
    whole = wider;
  }
  return whole;
}

/** @param {boolean} isFramed */
export function findConsent(isFramed) {
  const frames = [...document.querySelectorAll("iframe")];
  return { notice: findNotices(isFramed).length > 0, floatingFrames: frames.some(isInOverlay) };
}

/**
 * Press each notice's button for declining. True if there was one.
 * @param {boolean} isFramed
 */
export function declineConsent(isFramed) {
  const buttons = findNotices(isFramed).flatMap(
    (notice) => choicesAmong(allWithin(notice)).find((choice) => choice.declines)?.element ?? [],
  );
  // Declining may reload the page, send a form or follow a link.
  if (buttons.length)
    /** @type {any} */ (window).navigation?.addEventListener("navigate", stayOnPage);
  for (const button of buttons) if (button instanceof HTMLElement) button.click();
  return buttons.length > 0;
}

/** @param {Event} event */
function stayOnPage(event) {
  event.preventDefault();
}

/**
 * Hide the notices that remain, and the frames that hold one. True if there were any.
 * @param {Element[]} frames
 */
export function removeConsent(...frames) {
  const framed = frames.filter(isOnShow).map((frame) => {
    const above = [...selfAndAbove(frame)];
    return wholeNotice(frame, above.slice(0, above.findLastIndex(floats) + 1));
  });
  const notices = [...findNotices(false), ...framed];
  for (const notice of notices) {
    for (const above of selfAndAbove(notice)) if (above instanceof HTMLDialogElement) above.close();
    forceStyle(notice, { display: "none" });
  }
  if (notices.length) liftBlockade();
  return notices.length > 0;
}

/** Undo what a notice did to the page behind it. */
function liftBlockade() {
  for (const element of allElements().filter(isBackdrop)) forceStyle(element, { display: "none" });
  const { body } = document;
  if (getComputedStyle(body).position === "fixed") forceStyle(body, { position: "static" });
  if (getComputedStyle(body).overflowY === "hidden" && body.scrollHeight > body.clientHeight) {
    forceStyle(body, { overflow: "visible" });
  }
  for (const element of [body, ...body.children]) {
    element.removeAttribute("inert");
    if (getComputedStyle(element).filter.includes("blur")) forceStyle(element, { filter: "none" });
  }
}

/** @param {Element} element */
function isBackdrop(element) {
  const style = getComputedStyle(element);
  if (style.position !== "fixed" || !(Number(style.zIndex) > 0) || style.backgroundImage !== "none")
    return false;
  const { width, height } = clientRectOf(element);
  if (width < innerWidth * 0.9 || height < innerHeight * 0.9) return false;
  const elements = allWithin(element).filter(isOnShow);
  return (
    !shownTextOf(elements) &&
    !elements.some((e) => matchesSelector(e, "img, svg, canvas, video, iframe"))
  );
}
