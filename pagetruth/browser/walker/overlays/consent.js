// Finding consent notices, declining them, and taking away those that cannot be declined.
//
// A notice is the smallest block that both speaks of consent and offers a choice. It counts only
// if it floats over the page, or calls itself a consent notice and stands at the page's edge.

import {
  allWithin,
  clientRectOf,
  elementAbove,
  isShowing,
  matchesSelector,
  openRoots,
  selfAndAbove,
} from "../dom.js";
import { shownTextOf } from "../settle/screen.js";
import { ACCEPT, CUES, DECLINE, DISMISS, ONLY_NEEDED, PAYMENT, TOPIC } from "./consent-words.js";
import {
  floats,
  hideLayer,
  isInOverlay,
  isPressable,
  labelOf,
  liftBlockade,
  namesOf,
  press,
} from "./layers.js";
import { CLOSES } from "./popup-words.js";
import { folded } from "./words.js";

const SELF_DESCRIPTION = /cookie|consent|gdpr|\bcmp\b|\bcc[-_](window|banner)/i;
const REAL_CONTENT = "main, article, nav, textarea, input[type=password], input[type=email]";
const MAX_NOTICE_LENGTH = 6000;
const MAX_LABEL_LENGTH = 60;
const MAX_CLIMB = 10;
const MAX_MENTIONS = 200;

/** @param {Element} element */
const callsItselfNotice = (element) => SELF_DESCRIPTION.test(namesOf(element));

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
    if (!isPressable(element)) return [];
    const label = labelOf(element);
    if (label.length > MAX_LABEL_LENGTH) return [];
    const declines = (DECLINE.test(label) || ONLY_NEEDED.test(label)) && !PAYMENT.test(label);
    const decides = declines || ACCEPT.test(label);
    return decides || DISMISS.test(label) ? { element, declines, decides } : [];
  });
}

/** @param {Element[]} elements */
function holdsRealContent(elements) {
  return elements.some((element) => matchesSelector(element, REAL_CONTENT) && isShowing(element));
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
      if (parent && isShowing(parent)) found.add(parent);
    }
  }
  return /** @type {Element[]} */ ([...found]);
}

/**
 * @param {boolean} isFramed whether this whole document floats over its page
 * @returns {Element[]}
 */
export function findNotices(isFramed) {
  const [tried, notices] = [new Set(), new Set()];
  for (const mention of elementsOnTopic()) {
    const above = selfAndAbove(mention);
    const outermost = above.findLastIndex((element) => floats(element) || isBannerInFlow(element));
    const blocks = isFramed ? [...above, document.body] : above.slice(0, outermost + 1);
    for (const block of blocks.slice(0, MAX_CLIMB)) {
      if (tried.has(block)) break;
      tried.add(block);
      const elements = allWithin(block);
      const text = folded(shownTextOf(elements));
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
  const notices = findNotices(isFramed);
  return {
    notice: notices.length > 0,
    words: shownTextOf(notices.flatMap((notice) => allWithin(notice)))
      .slice(0, 200)
      .toWellFormed(),
    floatingFrames: frames.some(isInOverlay),
  };
}

/**
 * Its buttons that decline, and then those that close it.
 * @param {Element} notice
 */
export function waysOutOf(notice) {
  const choices = choicesAmong(allWithin(notice));
  const closers = choices.filter((c) => !c.decides && CLOSES.test(labelOf(c.element)));
  return [...choices.filter((c) => c.declines), ...closers].map((choice) => choice.element);
}

/**
 * Press each notice's button for declining. True if there was one.
 * @param {boolean} isFramed
 */
export function declineConsent(isFramed) {
  const buttons = findNotices(isFramed).flatMap(
    (notice) => choicesAmong(allWithin(notice)).find((choice) => choice.declines)?.element ?? [],
  );
  buttons.forEach(press);
  return buttons.length > 0;
}

/**
 * Hide the notices that remain, and the frames that hold one.
 * @param {Element[]} frames
 */
export function removeConsent(...frames) {
  const framed = frames.filter(isShowing).map((frame) => {
    const above = selfAndAbove(frame);
    return wholeNotice(frame, above.slice(0, above.findLastIndex(floats) + 1));
  });
  const notices = [...findNotices(false), ...framed];
  notices.forEach(hideLayer);
  liftBlockade();
}
