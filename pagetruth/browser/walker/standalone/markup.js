// Removing the attributes and white space that have no visible effect.

const SHOWING = new Set(
  `align alt bgcolor border cellpadding cellspacing checked clear color cols colspan
  compact controls dir disabled face height hspace label lang max min multiple noshade nowrap open
  placeholder reversed role rows rowspan selected size slot span start type valign value vspace
  width text link marginheight marginwidth leftmargin topmargin frameborder rules frame`.split(
    /\s+/,
  ),
);
const NOT_DRAWING =
  /^(on|data-|aria-|xmlns|xml:)|^(role|focusable|tabindex|version|class|id|style)$/;
const LONGEST_ALT = 80;
const SELF_CONTAINED = /^(block|flex|grid|list-item|table(-.*)?|flow-root|none)$/;

/**
 * @param {Element} element
 * @param {Set<string>} names the classes, ids and attributes that selectors mention
 */
export function stripAttributes(element, names) {
  const classes = [...element.classList].filter((name) => names.has(`.${name}`));
  const [source, id] = [element.getAttribute("data-source"), element.getAttribute("id")];
  const isDrawing = element instanceof SVGElement;
  for (const { name, value } of [...element.attributes]) {
    // Not "#", which is the page itself and so may be coloured as visited.
    if (name === "href" && element.localName === "a") element.setAttribute(name, "/");
    else if (name !== "style" && !isWorthKeeping(element, name, value, names))
      element.removeAttribute(name);
  }
  if (source) element.setAttribute(isDrawing ? "href" : "src", source);
  if (classes.length) element.setAttribute("class", classes.join(" "));
  if (id && names.has(`#${id}`)) element.setAttribute("id", id);
}

/** @type {(element: Element, name: string, value: string, names: Set<string>) => boolean} */
function isWorthKeeping(element, name, value, names) {
  if (element.localName === "meta") return /^(name|content)$/.test(name);
  if (names.has(`attr(${name}`)) return !/^(on|src|href|data$)/.test(name);
  if (element instanceof SVGElement) {
    const isOutside = /href$/.test(name) ? value[0] !== "#" : /url\((?!["']?#)/.test(value);
    return !NOT_DRAWING.test(name) && !isOutside;
  }
  if (name === "alt")
    return value.length <= LONGEST_ALT || element.matches("[data-source='data:,']");
  if (name === "role") return names.has("[role");
  if (name === "value") return !element.matches("option, button, [type=checkbox], [type=radio]");
  if (name === "type") return element.matches("input, ol, ul, li") || names.has("[type");
  return SHOWING.has(name);
}

/**
 * Each text node with what it can be shortened to. It is read before anything changes.
 * @param {Iterable<Element>} elements
 */
export function shortenedTexts(elements) {
  /** @type {[Text, string][]} */
  const texts = [];
  for (const element of elements) {
    const { whiteSpaceCollapse, display } = getComputedStyle(element);
    if (whiteSpaceCollapse !== "collapse") continue;
    const isBlock = display !== "inline" && display !== "contents";
    for (const node of [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])]) {
      if (!(node instanceof Text)) continue;
      let text = node.data.replace(/[ \t\n\r\f]+/g, " ");
      const isLaidOut = /flex|grid|table$|table-row/.test(display) && !text.trim();
      if (isLaidOut || endsLine(node, "previousSibling", isBlock)) text = text.replace(/^ /, "");
      if (isLaidOut || endsLine(node, "nextSibling", isBlock)) text = text.replace(/ $/, "");
      texts.push([node, text]);
    }
  }
  return texts;
}

/** @type {(text: Text, side: "previousSibling" | "nextSibling", isInBlock: boolean) => boolean} */
function endsLine(text, side, isInBlock) {
  for (let node = text[side]; node; node = node[side]) {
    if (node instanceof Text && node.data.trim()) return false;
    if (!(node instanceof Element)) continue;
    const { display, position, float } = getComputedStyle(node);
    if (display === "none" || float !== "none" || /absolute|fixed/.test(position)) continue;
    return SELF_CONTAINED.test(display) || node.localName === "br";
  }
  const pseudo = side === "previousSibling" ? "::before" : "::after";
  const own = getComputedStyle(
    /** @type {Element} */ (text.parentElement ?? document.body),
    pseudo,
  );
  return isInBlock && (own.content === "none" || SELF_CONTAINED.test(own.display));
}
