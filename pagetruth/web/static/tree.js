// Every element of a record: as a tree, or as a list of those that are sought.

/** @import { Labelled } from "./details.js" */
import { find, make, WORDS } from "./support.js";

const AT_ONCE = 200;
const DEEPEST_INDENT = 16;

export class ElementTree {
  /** @type {Labelled[]} */
  #elements = [];
  /** @type {Map<number | null, Labelled[]>} */
  #children = new Map();
  /** @type {Set<number>} */
  #open = new Set();
  /** @type {Labelled | undefined} */
  #chosen;
  #reason = "";
  #limit = AT_ONCE;
  #onChoose;

  /** @param {(element: Labelled) => void} onChoose */
  constructor(onChoose) {
    this.#onChoose = onChoose;
    find("#find").addEventListener("input", () => this.#restart());
  }

  /** @param {Labelled[]} elements */
  show(elements) {
    this.#elements = elements;
    this.#children = Map.groupBy(elements, (element) => element.parent);
    this.#open = new Set(elements.filter((e) => /^(html|body)$/.test(e.tag)).map((e) => e.id));
    [this.#chosen, this.#reason] = [undefined, ""];
    const hidden = Map.groupBy(elements, (element) => element.hidden ?? "");
    hidden.delete("");
    find("#reasons").replaceChildren(
      ...[...hidden]
        .sort(([, a], [, b]) => b.length - a.length)
        .map(([reason, { length }]) => {
          const onclick = () => {
            this.#reason = this.#reason === reason ? "" : reason;
            this.#restart();
          };
          const count = make("b", {}, length.toLocaleString());
          return make(
            "button",
            { onclick, value: reason },
            WORDS.hidden[reason] ?? reason,
            " ",
            count,
          );
        }),
    );
    this.#restart();
  }

  /** @param {Labelled} element */
  reveal(element) {
    this.#chosen = element;
    for (let id = element.parent; id !== null; id = this.#elements[id].parent) this.#open.add(id);
    this.#draw();
    const [list, row] = [find("#tree"), find("#tree [aria-current]")];
    const top = row ? row.getBoundingClientRect().top - list.getBoundingClientRect().top : 0;
    if (top < 0 || top > list.clientHeight - 24) list.scrollTop += top - list.clientHeight / 2;
    // The details have just taken room from the panel.
    find("#tree :focus")?.scrollIntoView({ block: "nearest" });
  }

  #restart() {
    this.#limit = AT_ONCE;
    this.#draw();
  }

  #draw() {
    const words = find("#find").value.toLowerCase().split(/\s+/).filter(Boolean);
    const isList = words.length > 0 || this.#reason !== "";
    const rows = isList ? this.#sought(words) : this.#unfolded();
    const place = rows.findIndex(([element]) => element === this.#chosen);
    if (!isList) this.#limit = Math.max(this.#limit, place + 20);
    const items = rows.slice(0, this.#limit).map(([element, depth]) => this.#row(element, depth));
    if (rows.length > items.length) {
      const onclick = () => {
        this.#limit *= 4;
        this.#draw();
      };
      const more = `${(rows.length - items.length).toLocaleString()} more`;
      items.push(make("li", {}, make("button", { onclick, className: "more" }, more)));
    }
    const focused = find("#tree :focus")?.dataset.place;
    find("#tree").replaceChildren(...items);
    find(`#tree [data-place="${focused}"]`)?.focus({ preventScroll: true });
    const [all, hidden] = [this.#elements, this.#elements.filter((element) => element.hidden)];
    find("#found").textContent = isList
      ? `${rows.length.toLocaleString()} found`
      : `${all.length.toLocaleString()} elements, ${hidden.length.toLocaleString()} hidden`;
    for (const button of find("#reasons").children)
      button.ariaPressed = String(button.getAttribute("value") === this.#reason);
  }

  /** @type {(words: string[]) => [Labelled, number | null][]} */
  #sought(words) {
    const found = this.#elements.filter((element) => {
      if (this.#reason && element.hidden !== this.#reason) return false;
      const { text, role, name, category, attributes } = element;
      const all = [
        selectorOf(element),
        text,
        role,
        name,
        category,
        ...Object.entries(attributes).flat(),
      ];
      const said = all.join(" ").toLowerCase();
      return words.every((word) => said.includes(word));
    });
    return found.map((element) => [element, null]);
  }

  /** Elements come in document order, so each follows its parent. */
  #unfolded() {
    /** @type {Map<number | null, number>} */
    const depths = new Map([[null, -1]]);
    /** @type {[Labelled, number | null][]} */
    const rows = [];
    for (const element of this.#elements) {
      const above = depths.get(element.parent);
      if (above === undefined) continue;
      rows.push([element, above + 1]);
      if (this.#open.has(element.id)) depths.set(element.id, above + 1);
    }
    return rows;
  }

  /** @type {(element: Labelled, depth: number | null) => HTMLElement} */
  #row(element, depth) {
    const { id, hidden } = element;
    const row = make("li", { className: hidden ? "hidden" : "" });
    if (depth !== null) {
      const isOpen = this.#open.has(id);
      const onclick = () => {
        if (!this.#open.delete(id)) this.#open.add(id);
        this.#draw();
      };
      const own = {
        onclick,
        className: "fold",
        ariaExpanded: String(isOpen),
        ariaLabel: "Children",
      };
      const fold = this.#children.has(id) ? make("button", own, isOpen ? "▾" : "▸") : make("i", {});
      fold.dataset.place = `fold-${id}`;
      row.append(fold);
      row.style.paddingLeft = `${Math.min(depth, DEEPEST_INDENT) * 8}px`;
    }
    const button = make(
      "button",
      {
        onclick: () => this.#onChoose(element),
        ariaCurrent: element === this.#chosen ? "true" : null,
        title: hidden ? WORDS.hidden[hidden] : "",
      },
      make("code", {}, selectorOf(element).slice(0, 40)),
      ` ${(element.text || element.name || "").slice(0, 80)}`,
    );
    button.dataset.place = String(id);
    row.append(button);
    return row;
  }
}

/** @param {Labelled} element */
function selectorOf({ tag, attributes }) {
  const classes = attributes.class?.split(/\s+/).filter(Boolean) ?? [];
  return [tag, attributes.id ? `#${attributes.id}` : "", ...classes.map((name) => `.${name}`)].join(
    "",
  );
}
