// What Python calls, in the isolated world of each frame. Large values cross as JSON text.

/** @import { Internals } from "./meaning/internals.js" */
/** @import { Opening } from "./tree/view.js" */
import { forcedStyles, withOwnStyles } from "./forced.js";
import { rectangle } from "./geometry/shapes.js";
import { INTERACTIVE_ROLES } from "./meaning/roles.js";
import { declineConsent, findConsent, removeConsent } from "./overlays/consent.js";
import { isInOverlay } from "./overlays/layers.js";
import { closePopups, noteLayers, removePopups } from "./overlays/popups.js";
import { Probe } from "./paint/probe.js";
import { finishAnimations } from "./settle/animations.js";
import { showFrame } from "./settle/frames.js";
import { inspect } from "./settle/inspect.js";
import { bringToRest, fingerprint, measurePage } from "./settle/rest.js";
import { scriptingFingerprint } from "./settle/scripting.js";
import { ScrollPass } from "./settle/scroll.js";
import {
  awaitedInput,
  finishMoves,
  followRefresh,
  idleMoment,
  letTimePass,
  nextFrame,
  outwaitLoader,
  outwaitSections,
} from "./settle/time.js";
import { isWithheld, looksEmpty } from "./settle/veil.js";
import { withoutCredentials } from "./strings.js";
import { Survey } from "./survey.js";
import { closedRoots, knownRoots } from "./tree/build.js";
import { renderedHtml } from "./tree/html.js";
import { typedSecrets } from "./tree/secrets.js";
import { undoChanges } from "./undo.js";

/** @type {Survey} */
export let survey;
/** @type {Probe} */
let probe;
export const scrollPass = new ScrollPass();

export const calls = {
  inspect,
  followRefresh,
  idleMoment,
  nextFrame,
  looksEmpty,
  isWithheld,
  letTimePass,
  outwaitLoader,
  finishMoves,
  awaitedInput,
  /** @param {number} limit as a multiple of the page's width */
  async scrollThrough(limit) {
    await scrollPass.scrollThrough(limit * (visualViewport?.width ?? innerWidth));
    await outwaitSections();
  },
  revisit: () => scrollPass.revisit(),
  noteLayers,
  closePopups,
  removePopups,
  findConsent,
  declineConsent,
  removeConsent,
  isInOverlay,
  /** @param {boolean} isTop */
  bringToRest: (isTop) => bringToRest(isTop, scrollPass),
  scriptingFingerprint,
  measurePage,
  fingerprint,
  undoChanges,
  typedSecrets: () => typedSecrets(knownRoots().flatMap(([, elements]) => elements)),
  renderedHtml: () => [forcedStyles(), withoutCredentials(withOwnStyles(renderedHtml))],

  /**
   * Learn of the closed shadow roots that hold these nodes. True if anything in them was moving.
   * @param {Node[]} nodes
   */
  noteClosedRoots(...nodes) {
    const roots = nodes.map((node) => node.getRootNode()).filter((r) => r instanceof ShadowRoot);
    for (const root of roots) closedRoots.set(root.host, root);
    return finishAnimations([...new Set(roots)]) > 0;
  },

  /** @type {(snapshot: string, opening: Opening) => number[]} the nodes for `noteInternals` */
  survey(snapshot, opening) {
    survey = new Survey(JSON.parse(snapshot), opening);
    return survey.customNodes;
  },

  /** @param {(Internals | null)[]} found */
  noteInternals(found) {
    survey.customItems.forEach((item, n) => {
      if (INTERACTIVE_ROLES.has(found[n]?.role ?? "")) item.internals = found[n];
    });
  },

  /** The boxes, in screenshot pixels, that are now changed. */
  startProbe() {
    probe = new Probe(survey.visibility);
    return probe.tests.map(({ bounds }) => survey.view.asBox(bounds));
  },

  /** @param {number[][][]} unchanged for each box, the edges of the rectangles that computed the same */
  finishProbe(unchanged) {
    const { scale } = survey.view.opening;
    probe.finish(
      unchanged.map((all) =>
        all.map(([l, t, r, b]) => rectangle(l / scale, t / scale, r / scale, b / scale)),
      ),
    );
  },

  /** @param {string} frameId */
  showFrame: (frameId) => survey.items.filter((i) => i.frameId === frameId).map(showFrame)[0],

  report: () => withoutCredentials(JSON.stringify(survey.report())),
};
