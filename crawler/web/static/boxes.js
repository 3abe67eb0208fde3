// The boxes over a screenshot, and the details of one. Crawled text is only ever set as text.

/**
 * @typedef {object} Labelled
 * @property {string} tag
 * @property {string | null} category
 * @property {number[] | null} box
 * @property {number[] | null} visible_box
 * @property {number} visible_fraction
 * @property {string | null} hidden
 * @property {string | null} uncertain
 * @property {string} text
 * @property {number[][]} lines
 * @property {string} [role]
 * @property {string} [name]
 * @property {object} [state]
 * @property {number[]} [click]
 * @property {Record<string, string>} style
 */

/** @typedef {{element: Labelled, boxes: number[][], group: SVGElement}} Mark */

const SVG = "http://www.w3.org/2000/svg";

/** @param {string} selector */
export const find = (selector) =>
  /** @type {HTMLInputElement} */ (document.querySelector(selector));

export class BoxLayer {
  #svg = find("#boxes");
  #toggles = [
    .../** @type {NodeListOf<HTMLInputElement>} */ (document.getElementsByName("category")),
  ];
  /** @type {Labelled[]} */
  #elements = [];
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Mark | undefined} */
  #chosen;
  #width = 1;

  constructor() {
    find(".toggles").addEventListener("change", () => this.#draw());
    this.#svg.addEventListener("pointermove", (event) => this.#choose(this.#smallestAt(event)));
    this.#svg.addEventListener("pointerleave", () => this.#choose(undefined));
    find("#next").addEventListener("click", () => this.#step(1));
    find("#previous").addEventListener("click", () => this.#step(-1));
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
    this.#draw();
  }

  #draw() {
    const shown = find("#show-boxes").checked ? this.#toggles.filter((t) => t.checked) : [];
    const colours = new Map(shown.map((toggle) => [toggle.value, toggle.dataset.colour ?? ""]));
    const withHidden = find("#show-hidden").checked;
    this.#choose(undefined);
    this.#marks = this.#elements.flatMap((element) => {
      const colour = colours.get(element.category ?? "");
      const box = element.visible_box ?? (withHidden ? element.box : null);
      if (!colour || !box) return [];
      const boxes = element.category === "text" && element.lines.length ? element.lines : [box];
      const group = document.createElementNS(SVG, "g");
      group.setAttribute("stroke", colour);
      group.classList.toggle("hidden", element.hidden !== null);
      for (const [x, y, width, height] of boxes) {
        const rect = group.appendChild(document.createElementNS(SVG, "rect"));
        for (const [name, v] of Object.entries({ x, y, width, height }))
          rect.setAttribute(name, `${v}`);
      }
      return { element, boxes, group };
    });
    this.#svg.replaceChildren();
    for (const mark of this.#marks) this.#svg.append(mark.group);
  }

  /** @param {PointerEvent} event */
  #smallestAt({ clientX, clientY }) {
    const { left, top, width } = this.#svg.getBoundingClientRect();
    const [px, py] = [clientX - left, clientY - top].map((v) => (v * this.#width) / width);
    /** @param {Mark} mark */
    const size = ({ boxes }) => boxes[0][2] * boxes[0][3];
    return this.#marks
      .filter((m) =>
        m.boxes.some(([x, y, w, h]) => px >= x && px <= x + w && py >= y && py <= y + h),
      )
      .sort((a, b) => size(a) - size(b))[0];
  }

  /** @param {number} by */
  #step(by) {
    const place = this.#chosen ? this.#marks.indexOf(this.#chosen) + by : Math.min(0, by);
    this.#choose(this.#marks.at(place % this.#marks.length));
    this.#chosen?.group.scrollIntoView({ block: "center" });
  }

  /** @param {Mark | undefined} mark */
  #choose(mark) {
    this.#chosen?.group.classList.remove("chosen");
    this.#chosen = mark;
    mark?.group.classList.add("chosen");
    const details = find("#details");
    details.hidden = !mark;
    details.replaceChildren();
    for (const [name, value] of Object.entries(mark ? factsOf(mark.element) : {})) {
      if (!value) continue;
      details.appendChild(document.createElement("dt")).append(name);
      details.appendChild(document.createElement("dd")).append(value.slice(0, 200));
    }
  }
}

/** @param {Labelled} element */
function factsOf({ style, state, ...element }) {
  return {
    Element: `${element.tag} (${element.category})`,
    Text: element.text,
    Control: element.role && `${element.role} “${element.name}”`,
    State: state && Object.keys(state).length ? JSON.stringify(state) : "",
    Click: element.click?.join(", "),
    Box: (element.visible_box ?? element.box)?.join(", "),
    Seen: element.hidden
      ? `no: ${element.hidden}`
      : `${Math.round(element.visible_fraction * 100)}%`,
    Uncertain: element.uncertain,
    Font: `${style["font-size"]} ${style["font-weight"]} ${style["font-family"]}`,
    Colours: `${style.color} on ${style["background-color"]}`,
  };
}
