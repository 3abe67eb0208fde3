// A cheap summary of what is on the screen, which tells whether it has changed enough for a walk.

/** @import { Edges } from "../geometry/shapes.js" */
import { alphaOf } from "../css.js";
import {
  allElements,
  allWithin,
  childNodesOf,
  clientRectOf,
  elementAbove,
  isBodyOrRoot,
  isShowing,
  localNameOf,
  selfAndAbove,
} from "../dom.js";
import { commonBounds, rectangle } from "../geometry/shapes.js";
import { unclippedShare } from "../settle/exposure.js";
import { advanceClock, nextFrame } from "../settle/time.js";
import { closedRoots } from "../tree/build.js";
import { hasNewTip, heightAtRest } from "./hints.js";

/** @typedef {Edges & {element: Element, what: string}} Thing */

const PICTURED = /^(canvas|iframe|img|input|select|svg|textarea|video)$/;
const SMALLEST_THING = 3;
/** In square pixels. */
const [SMALLEST_NEWS, SMALLEST_FAR_NEWS] = [250, 2500];
const NEAR = 120;
const [MOST_STRAYS, STRAY_SHARE] = [3, 0.08];
const WATCHED_STEPS = 10;
const MAX_RESTLESS_ELEMENTS = 400;
const NOWHERE = rectangle(0, 0, 0, 0);

/** @type {Map<number, Thing[]>} By the serial numbers of the screens. */
const looks = new Map();
/** @type {Map<number, Thing[]>} What lay just beyond each, and may slide in when the page shrinks. */
const outskirts = new Map();
/** @type {Set<Element>} What moves by itself, and so tells nothing about an action. */
const restless = new Set();

/** @param {Edges} edges */
const sizeOf = ({ left, top, right, bottom }) =>
  Math.min(right - left, bottom - top) < SMALLEST_THING ? 0 : (right - left) * (bottom - top);

/** @param {number} top of the screen, if not the real one is meant */
function thingsOnScreen(top = 0) {
  const screen = rectangle(0, top, innerWidth, top + innerHeight);
  /** @type {Map<Element, {own: Edges, flow: Edges, absolute: Edges}>} */
  const known = new Map();
  /** @type {(element: Element | null) => {own: Edges, flow: Edges, absolute: Edges}} */
  const clipsOf = (element) => {
    if (!element || isBodyOrRoot(element)) return { own: screen, flow: screen, absolute: screen };
    const found = known.get(element);
    if (found) return found;
    const above = clipsOf(element.assignedSlot ?? elementAbove(element));
    const { position, overflow, clipPath } = getComputedStyle(element);
    const rect = clientRectOf(element);
    const fixed = top ? NOWHERE : screen;
    let own = position === "fixed" ? fixed : position === "absolute" ? above.absolute : above.flow;
    if (unclippedShare(clipPath, rect) < 0.02) own = NOWHERE;
    const flow = overflow === "visible" ? own : commonBounds(own, rect);
    const clips = { own, flow, absolute: position === "static" ? above.absolute : flow };
    known.set(element, clips);
    return clips;
  };

  const closed = [...closedRoots.values()].flatMap((root) => [...root.querySelectorAll("*")]);
  return [...allElements(), ...closed].flatMap((element) => {
    const rect = clientRectOf(element);
    const what = sizeOf(commonBounds(rect, screen)) && isShowing(element) && whatShows(element);
    const seen = what && commonBounds(rect, clipsOf(element).own);
    return what && seen && sizeOf(seen) ? { element, what, ...seen } : [];
  });
}

/** @param {Element} element */
function whatShows(element) {
  const tag = localNameOf(element);
  const isShut = element instanceof HTMLDetailsElement && !element.open;
  const texts = (isShut || PICTURED.test(tag) ? [] : childNodesOf(element)).map((node) =>
    node instanceof Text ? node.data.trim() : "",
  );
  if (PICTURED.test(tag) || texts.some(Boolean)) return `${tag} ${texts.join("")}`;
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return alphaOf(backgroundColor) > 0.2 || backgroundImage !== "none" ? tag : "";
}

/** @param {Thing} thing */
const placed = ({ what, left, top }) => `${what} ${Math.round(left / 4)} ${Math.round(top / 4)}`;
/** @param {Thing} thing */
const hasWords = ({ what }) => / .*[\p{L}\d]/u.test(what);

/**
 * @param {Thing[]} things
 * @param {Element[]} [spared] such as a header that is still sliding in, with its control
 */
function calmAmong(things, spared = []) {
  const isRestless = (/** @type {Element} */ e) => restless.has(e) && !spared.includes(e);
  return things.filter(({ element }) => !restless.size || !selfAndAbove(element).some(isRestless));
}

/** @param {number} serial */
export function rememberLook(serial) {
  looks.set(serial, thingsOnScreen());
  outskirts.set(serial, thingsOnScreen(innerHeight));
}

/**
 * In how many things each screen differs from this one, or null if it is another. A busy page seldom
 * comes back to just what it was. A frame cannot speak for the screens that it was not on.
 */
export function lookDistances() {
  const now = new Set(calmAmong(thingsOnScreen()).map(placed));
  const distances = [...looks].map(([serial, things]) => {
    const { size } = new Set(calmAmong(things).map(placed)).symmetricDifference(now);
    return [serial, size <= Math.min(MOST_STRAYS, now.size * STRAY_SHARE) ? size : null];
  });
  return Object.fromEntries(distances);
}

/**
 * A tree's item grows around the rows that it unfolds, and those are no dress of its own.
 * @param {Element} control
 */
function placeAtRest(control) {
  const { left, top, right, height } = clientRectOf(control);
  return rectangle(left, top, right, top + Math.min(height, heightAtRest.get(control) ?? height));
}

/**
 * What has come into view since a screen, apart from what merely dresses up the control.
 * @type {(serial: number, control: Element | null) => Thing[]}
 */
function newsSince(serial, control) {
  const then = looks.get(serial) ?? [];
  const said = new Map([...(outskirts.get(serial) ?? []), ...then].map((t) => [t.element, t.what]));
  // A framework may have drawn the same things anew.
  const redrawn = new Set(then.filter(({ element }) => !element.isConnected).map(placed));
  const around = control ? selfAndAbove(control).slice(1) : [];
  const place = control ? placeAtRest(control) : NOWHERE;
  return calmAmong(thingsOnScreen(), around).filter((thing) => {
    const { element, what } = thing;
    if (said.get(element) === what || redrawn.has(placed(thing))) return false;
    if (around.includes(element)) return what !== localNameOf(element);
    const isOwn = !hasWords(thing) || (control && selfAndAbove(element).includes(control));
    return !isOwn || sizeOf(commonBounds(thing, place)) < sizeOf(thing) / 2;
  });
}

/**
 * Something small counts only beside the control: elsewhere it is a ticker, or a field's complaint.
 * The pointer alone often brings just an arrow or another background, which do not count either.
 * @type {(serial: number, control: Element | null, isHover: boolean) => boolean}
 */
export function hasNews(serial, control, isHover) {
  if (!looks.has(serial)) return false;
  const isField = control !== null && localNameOf(control) === "input";
  const { left, top, right, bottom } = control && !isField ? clientRectOf(control) : NOWHERE;
  const near = rectangle(left - NEAR, top - NEAR, right + NEAR, bottom + NEAR);
  /** @param {Thing} thing */
  const isGround = (thing) =>
    !hasWords(thing) &&
    thing.left < left &&
    thing.top < top &&
    thing.right > right &&
    thing.bottom > bottom;
  const news = newsSince(serial, control).filter((thing) => !(isHover && isGround(thing)));
  const size = (/** @type {Thing[]} */ things) => things.reduce((sum, t) => sum + sizeOf(t), 0);
  const beside = right > left ? news.filter((thing) => sizeOf(commonBounds(thing, near))) : [];
  // A ticker rewrites its element, where a panel brings its own.
  const known = new Set(looks.get(serial)?.map(({ element }) => element));
  const arrived = news.filter(({ element }) => !known.has(element));
  return (
    (size(beside) >= SMALLEST_NEWS && (!isHover || beside.some(hasWords))) ||
    size(arrived) >= SMALLEST_FAR_NEWS ||
    size(news) >= SMALLEST_FAR_NEWS * 8 ||
    (control !== null && hasNewTip(control))
  );
}

/**
 * The outermost floating elements that hold nothing of an earlier screen.
 * @param {number} serial
 */
export function newLayers(serial) {
  const old = new Set(looks.get(serial)?.flatMap(({ element }) => selfAndAbove(element)));
  const floats = (/** @type {Element} */ e) =>
    !old.has(e) && /absolute|fixed/.test(getComputedStyle(e).position);
  const news = looks.has(serial) ? newsSince(serial, null) : [];
  return new Set(news.flatMap(({ element }) => selfAndAbove(element).findLast(floats) ?? []));
}

/**
 * The outermost element that says no more than this one, and holds nothing of another screen.
 * @type {(element: Element, serial: number) => Element | undefined}
 */
export function noticeAround(element, serial) {
  looks.delete(serial);
  const things = new Set([...looks.values()].flat().map((thing) => thing.element));
  const old = new Set([...things].flatMap((thing) => selfAndAbove(thing)));
  const lettersOf = (/** @type {Element} */ e) => e.textContent?.replace(/\P{L}/gu, "");
  const letters = lettersOf(element);
  return selfAndAbove(element).findLast((e) => !old.has(e) && lettersOf(e) === letters);
}

/** @param {number} serial */
export function hasLostMuch(serial) {
  const now = new Set(thingsOnScreen().map(({ what }) => what));
  const then = calmAmong(looks.get(serial) ?? []);
  return then.filter(({ what }) => !now.has(what)).length > then.length / 5;
}

/** Let a little time pass with no action, and note what changes all the same. */
export async function noteRestless() {
  const changed = new Set();
  const observer = new MutationObserver((changes) => {
    for (const { target, attributeName, oldValue } of changes) {
      if (!(target instanceof Element)) changed.add(elementAbove(target));
      else if (!attributeName || target.getAttribute(attributeName) !== oldValue)
        changed.add(target);
    }
  });
  const all = { attributeOldValue: true, characterData: true, childList: true, subtree: true };
  observer.observe(document, all);
  for (let n = 0; n < WATCHED_STEPS; n++) await advanceClock();
  await nextFrame();
  observer.disconnect();
  for (const element of changed) {
    if (!element || isBodyOrRoot(element)) continue;
    const parts = allWithin(element, MAX_RESTLESS_ELEMENTS);
    if (parts.length < MAX_RESTLESS_ELEMENTS && clientRectOf(element).height <= innerHeight)
      restless.add(element);
  }
}
