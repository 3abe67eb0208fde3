/** @import { Shape } from "../geometry/shapes.js" */
/** @import { Control } from "../meaning/controls.js" */
/** @import { Internals } from "../meaning/internals.js" */
/** @import { Line } from "../paint/lines.js" */
/** @import { Picture } from "../paint/pictures.js" */
/** @import { Inherited } from "../paint/inherited.js" */
/** @import { View } from "./view.js" */
import { localNameOf } from "../dom.js";
import { Boxes } from "../geometry/boxes.js";
import { rectangle } from "../geometry/shapes.js";
import { collapsed } from "../strings.js";
import { computedOf } from "./style.js";

const REPLACED_TAGS = new Set(
  "audio canvas embed frame iframe img input meter object progress select svg textarea video".split(
    " ",
  ),
);

/** A text node, or the text of a pseudo-element. */
export class Run {
  order = 0;
  /** @type {{bounds: Shape, text: string, start: number}[]} `start` is an offset in `node` */
  boxes = [];

  /**
   * @param {string} text
   * @param {Text | null} node
   */
  constructor(text, node) {
    this.text = text;
    this.node = node;
  }
}

/** An element or a pseudo-element, with all that the walk learns about it. */
export class Item {
  /** Its place in document order. Its descendants are those after it, up to `last`. */
  index = 0;
  last = 0;
  /** @type {(Item | Run)[]} */
  content = [];

  /** @type {Shape | null} The bounds of its layout box. */
  bounds = null;
  /** @type {Shape | null} The bounds of a pseudo-element's `content: url(...)`. */
  generatedPicture = null;
  /** The rank of its layer among all layers, and whether it is a stacking context. */
  layer = 0;
  stacks = false;
  hasClickListener = false;
  /** @type {string | null} */
  frameId = null;

  /** When its box is painted, and when its content starts to be. */
  order = 0;
  inside = { order: 0 };
  backdrop = { order: 0 };
  inherited = /** @type {Inherited} */ (/** @type {unknown} */ (null));
  /** @type {Picture | null} */
  picture = null;
  paints = false;
  /** @type {string | null} The colour of its letters, as `inkOf` gives it. */
  ink = "none";

  /** @type {Shape[]} */
  shape = [];
  /** @type {Shape[]} */
  seen = [];
  /** @type {Line[]} */
  lines = [];
  /** @type {Shape | null} */
  visibleBounds = null;
  fraction = 0;
  /** @type {string | null} */
  hidden = null;
  /** @type {string | null} */
  uncertain = null;

  /** @type {string | null} */
  category = null;
  /** @type {Control | null} */
  control = null;
  /** @type {Item | null} The hidden input whose place it takes. */
  standsFor = null;
  /** @type {Shape | null} Where the mark of the checkbox that it stands for is drawn. */
  mark = null;
  /** @type {Internals | null} */
  internals = null;
  /** Whether its text is drawn as an icon. */
  isLigature = false;

  /** @type {Boxes | null} */
  #boxes = null;
  /** @type {string | null} */
  #text = null;

  /**
   * @param {Element} element
   * @param {string | null} pseudo such as `::before`
   * @param {Item | null} parent
   * @param {View} view
   */
  constructor(element, pseudo, parent, view) {
    this.element = element;
    this.pseudo = pseudo;
    this.parent = parent;
    this.view = view;
    this.tag = pseudo ?? localNameOf(element).toLowerCase();
    this.style = getComputedStyle(element, pseudo);
    this.computed = computedOf(this.style);
    this.inSvg = element instanceof SVGElement && element.ownerSVGElement !== null;
    this.isReplaced = REPLACED_TAGS.has(this.tag) && !this.inSvg;
    this.isInline =
      /^(inline|ruby)$/.test(this.computed.display) && !this.isReplaced && this.tag !== "button";
    /** @type {boolean} */
    this.inColumns =
      parent?.inColumns || (!this.isInline && !/^auto( auto)?$/.test(this.style.columns));
  }

  get boxes() {
    this.#boxes ??= new Boxes(this, this.bounds ?? rectangle(0, 0, 0, 0));
    return this.#boxes;
  }

  get children() {
    return this.content.filter((part) => part instanceof Item);
  }

  /** Its own text. A child element between two runs counts as a space. */
  get text() {
    this.#text ??= collapsed(this.content.map((p) => (p instanceof Run ? p.text : " ")).join(""));
    return this.#text;
  }

  /** @param {Item} other itself, or a descendant */
  contains(other) {
    return this.index <= other.index && other.index <= this.last;
  }

  /**
   * @param {(item: Item) => unknown} test
   * @returns {Item | null}
   */
  closest(test) {
    /** @type {Item | null} */
    let item = this;
    while (item && !test(item)) item = item.parent;
    return item;
  }
}
