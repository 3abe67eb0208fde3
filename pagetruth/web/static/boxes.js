// The boxes over a screenshot, and choosing one.

/** @import { Labelled } from "./details.js" */
import { showDetails } from "./details.js";
import { find, findAll, makeShape } from "./support.js";

/** @typedef {{element: Labelled, boxes: number[][]}} Mark */

const FINGER_REACH = 12;

export class BoxLayer {
  onPin = (/** @type {Labelled} */ _element) => {};
  #svg = find("#boxes");
  #toggles = findAll("[name=category]");
  #highlight = makeShape("path", { class: "chosen" });
  /** @type {Labelled[]} */
  #elements = [];
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Labelled | undefined} */
  #pinned;
  #width = 1;
  /** Labelling starts without boxes, so it has a choice of its own. */
  #storageKey = find("#stage").dataset.page ? "boxes" : "boxes-while-labelling";

  constructor() {
    this.#restoreChoice();
    find(".toggles").addEventListener("change", () => this.#choiceChanged());
    for (const button of findAll("[data-shown]")) {
      button.addEventListener("click", () => {
        const wanted = button.dataset.shown?.split(" ") ?? [];
        for (const toggle of this.#toggles) toggle.checked = wanted.includes(toggle.value);
        find("#show-boxes").checked = true;
        this.#choiceChanged();
      });
    }
    this.#svg.addEventListener("pointermove", (event) => {
      if (!this.#pinned && event.pointerType === "mouse") this.#present(this.#smallestAt(event, 0));
    });
    this.#svg.addEventListener("pointerleave", () => this.#pinned || this.#present(undefined));
    this.#svg.addEventListener("click", (event) =>
      this.pin(this.#smallestAt(event, 0) ?? this.#smallestAt(event, FINGER_REACH)),
    );
    for (const button of findAll("[data-step]"))
      button.addEventListener("click", () => this.#step(Number(button.dataset.step)));
    find("#unpin").addEventListener("click", () => this.pin(undefined));
  }

  /** @param {{elements: Labelled[], screenshot: {width: number, height: number}}} record */
  show({ elements, screenshot }) {
    this.#elements = elements;
    this.#width = screenshot.width;
    this.#svg.setAttribute("viewBox", `0 0 ${screenshot.width} ${screenshot.height}`);
    for (const toggle of this.#toggles) {
      toggle.style.accentColor = toggle.dataset.colour ?? "";
      const count = elements.filter((e) => e.category === toggle.value && e.visible_box).length;
      toggle.nextElementSibling?.replaceChildren(count ? String(count) : "");
    }
    this.pin(undefined);
    this.#draw();
  }

  /** @param {Labelled | undefined} element */
  pin(element) {
    this.#pinned = element;
    this.#present(element);
    if (element) this.onPin(element);
  }

  /**
   * Only the picture moves, or on a phone the button that was pressed would leave the screen.
   * @param {Labelled | undefined} element
   */
  pinAndReveal(element) {
    this.pin(element);
    if (!element || !boxesOf(element).length) return;
    const stage = find("#stage");
    const [own, frame] = [this.#highlight, stage].map((each) => each.getBoundingClientRect());
    if (own.top < frame.top || own.bottom > frame.bottom)
      stage.scrollTop += own.top - frame.top - frame.height / 4;
  }

  #restoreChoice() {
    /** @type {Record<string, boolean>} */
    const saved = JSON.parse(localStorage.getItem(this.#storageKey) ?? "{}");
    for (const box of findAll(".toggles input"))
      box.checked = saved[box.id || box.value] ?? box.checked;
  }

  #choiceChanged() {
    const choice = findAll(".toggles input").map((box) => [box.id || box.value, box.checked]);
    localStorage.setItem(this.#storageKey, JSON.stringify(Object.fromEntries(choice)));
    this.#draw();
  }

  #draw() {
    const wanted = this.#toggles.filter((toggle) => toggle.checked);
    const colours = new Map(wanted.map((toggle) => [toggle.value, toggle.dataset.colour ?? ""]));
    const withHidden = find("#show-hidden").checked;
    this.#marks = this.#elements
      .filter((element) => colours.has(element.category ?? "") && (withHidden || !element.hidden))
      .map((element) => ({ element, boxes: boxesOf(element) }))
      .filter(({ boxes }) => boxes.length);
    const drawn = find("#show-boxes").checked ? this.#marks : [];
    // A pale rim keeps a box in sight on a ground of its own colour.
    const rims = makeShape("path", { class: "rims", d: outlineOf(drawn.flatMap((m) => m.boxes)) });
    this.#svg.replaceChildren(rims);
    for (const { element, boxes } of drawn) {
      const group = makeShape("g", { stroke: colours.get(element.category ?? "") ?? "" });
      group.classList.toggle("hidden", element.hidden !== null);
      for (const [x, y, width, height] of boxes)
        group.append(makeShape("rect", { x, y, width, height }));
      this.#svg.append(group);
    }
    this.#svg.append(this.#highlight);
  }

  /** @type {(event: MouseEvent, reach: number) => Labelled | undefined} */
  #smallestAt({ clientX, clientY, type }, reach) {
    if (type !== "click" && !find("#show-boxes").checked) return undefined;
    const { left, top, width } = this.#svg.getBoundingClientRect();
    const [px, py, r] = [clientX - left, clientY - top, reach].map(
      (v) => (v * this.#width) / width,
    );
    /** @param {Mark} mark */
    const size = ({ boxes }) => boxes[0][2] * boxes[0][3];
    return this.#marks
      .filter((m) =>
        m.boxes.some(
          ([x, y, w, h]) => px >= x - r && px <= x + w + r && py >= y - r && py <= y + h + r,
        ),
      )
      .sort((a, b) => size(a) - size(b))[0]?.element;
  }

  /** @param {number} by */
  #step(by) {
    const ordered = by > 0 ? this.#marks : this.#marks.toReversed();
    const from = this.#pinned?.id;
    const next = ordered.find(({ element }) => from !== undefined && (element.id - from) * by > 0);
    this.pinAndReveal((next ?? ordered[0])?.element);
  }

  /** @param {Labelled | undefined} element */
  #present(element) {
    this.#highlight.setAttribute("d", outlineOf(element ? boxesOf(element) : []));
    showDetails(element, Boolean(this.#pinned));
  }
}

/** @param {Labelled} element */
function boxesOf({ category, lines, visible_box, box }) {
  const whole = visible_box ?? box;
  return category === "text" && lines.length ? lines : whole ? [whole] : [];
}

/** @param {number[][]} boxes */
function outlineOf(boxes) {
  return boxes.map(([x, y, width, height]) => `M${x} ${y}h${width}v${height}h${-width}z`).join("");
}
