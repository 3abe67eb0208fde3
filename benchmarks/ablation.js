// Finding a page's texts and pictures without the walker, and switching one off at a time.
// Neither switch changes the layout. `accuracy.py` evaluates this in the frozen page.

(() => {
  /** @type {Map<Element, Text[]>} */
  const texts = new Map();
  const nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    const node = /** @type {Text} */ (nodes.currentNode);
    const owner = node.parentElement;
    if (!owner || !/[\p{L}\p{N}]/u.test(node.data)) continue;
    if (!owner.closest("svg, script, style, noscript, textarea, select, template")) {
      texts.set(owner, [...(texts.get(owner) ?? []), node]);
    }
  }

  /** @param {Node} node */
  function rangeOf(node) {
    const range = new Range();
    range.selectNodeContents(node);
    return range;
  }

  /** @param {DOMRect} rect */
  const onPage = ({ x, y, width, height }) => [x + scrollX, y + scrollY, width, height];
  /** @param {Element} element The switch cannot reach the ink of such text. */
  function isPaintedOtherwise(element) {
    for (let e = /** @type {Element | null} */ (element); e; e = e.parentElement) {
      if (getComputedStyle(e).backgroundClip.includes("text")) return true;
    }
    const style = getComputedStyle(element);
    return style.textShadow !== "none" || Number.parseFloat(style.webkitTextStrokeWidth) > 0;
  }

  const elements = [...[...texts.keys()].filter((e) => !isPaintedOtherwise(e)), ...document.images];
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("::highlight(ablated) { color: transparent }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  /** @type {Animation | undefined} */
  let moved;

  return {
    list: () =>
      elements.map((element) => ({
        tag: element.localName,
        box: onPage(element.getBoundingClientRect()),
        text: (texts.get(element) ?? []).map((node) => node.data).join(""),
        rects: texts.has(element)
          ? (texts.get(element) ?? []).flatMap((n) => [...rangeOf(n).getClientRects()].map(onPage))
          : [onPage(element.getBoundingClientRect())],
        is_plainly_visible: element.checkVisibility({
          opacityProperty: true,
          visibilityProperty: true,
        }),
      })),

    /** @param {number} index of the one to switch off, or -1 for none */
    switchOff(index) {
      const element = elements[index];
      moved?.cancel();
      CSS.highlights.set("ablated", new Highlight(...(texts.get(element) ?? []).map(rangeOf)));
      if (element instanceof HTMLImageElement) {
        const away = "-99999px -99999px";
        // A broken picture shows an icon and its `alt`, which stay where they are.
        const off = element.naturalWidth ? { objectPosition: [away, away] } : { opacity: [0, 0] };
        moved = element.animate(off, { duration: 1, fill: "both" });
      }
    },
  };
})();
