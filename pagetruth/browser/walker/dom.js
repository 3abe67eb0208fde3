// A form's fields shadow its properties (<input name="children">) even in an isolated world,
// so nodes are read through their prototypes.

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {(node: Node) => any}
 */
function getter(prototype, name) {
  const read = /** @type {() => unknown} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get);
  return (node) => read.call(node);
}

/** @type {(node: Node) => ChildNode | null} */
const firstChildOf = getter(Node.prototype, "firstChild");
/** @type {(node: Node) => ChildNode | null} */
const nextSiblingOf = getter(Node.prototype, "nextSibling");
/** @type {(node: Element) => string} */
export const localNameOf = getter(Element.prototype, "localName");
/** @type {(node: Element) => ShadowRoot | null} */
export const openShadowRootOf = getter(Element.prototype, "shadowRoot");
/** @type {(node: Node) => ParentNode | null} */
const parentNodeOf = getter(Node.prototype, "parentNode");
/** @type {(node: Element) => number} */
export const zoomOf = getter(Element.prototype, "currentCSSZoom");
/** @type {(node: HTMLElement) => CSSStyleDeclaration} */
export const inlineStyleOf = getter(HTMLElement.prototype, "style");

/**
 * @param {Element} element
 * @param {string} name
 */
export function attributeOf(element, name) {
  return Element.prototype.getAttribute.call(element, name);
}

/** @param {Element} element */
export function attributeNamesOf(element) {
  return Element.prototype.getAttributeNames.call(element);
}

/** @param {Element} element */
export function clientRectOf(element) {
  return Element.prototype.getBoundingClientRect.call(element);
}

/** @param {Element} element */
export function clientRectsOf(element) {
  return Element.prototype.getClientRects.call(element);
}

/**
 * @param {Element} element
 * @param {CheckVisibilityOptions} [options]
 */
export function isRendered(element, options) {
  return Element.prototype.checkVisibility.call(element, options);
}

/** @param {Node} node */
export function childNodesOf(node) {
  const children = [];
  for (let child = firstChildOf(node); child; child = nextSiblingOf(child)) children.push(child);
  return children;
}

/**
 * Nothing, if the selector is not valid.
 * @type {(root: Document | ShadowRoot, selector: string) => Element[]}
 */
export function selected(root, selector) {
  try {
    return [...root.querySelectorAll(selector)];
  } catch {
    return [];
  }
}

/**
 * The document and every open shadow root in it, each with its elements.
 * @returns {[Document | ShadowRoot, Element[]][]}
 */
export function openRoots() {
  /** @type {[Document | ShadowRoot, Element[]][]} */
  const roots = [[document, [...Document.prototype.querySelectorAll.call(document, "*")]]];
  for (const [, elements] of roots) {
    for (const element of elements) {
      const root = openShadowRootOf(element);
      if (root) roots.push([root, [...root.querySelectorAll("*")]]);
    }
  }
  return roots;
}

export function allElements() {
  const roots = openRoots();
  return roots.length > 1 ? roots.flatMap(([, elements]) => elements) : roots[0][1];
}

/**
 * The element above a node, across a shadow root's edge.
 * @param {Node} node
 * @returns {Element | null}
 */
export function elementAbove(node) {
  const parent = parentNodeOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** @type {(element: Element, selector: string) => boolean} */
export function matchesSelector(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** @param {Element} element */
export const isShowing = (element) =>
  isRendered(element, { opacityProperty: true, visibilityProperty: true });

/** @type {(element: Element | null) => boolean} */
export const isBodyOrRoot = (e) => e === document.body || e === document.documentElement;

export const documentHeight = () => document.scrollingElement?.scrollHeight ?? 0;

/**
 * An element and its ancestors, short of the body.
 * @param {Element | null} element
 */
export function selfAndAbove(element) {
  const all = [];
  for (let e = element; e && !isBodyOrRoot(e); e = elementAbove(e)) all.push(e);
  return all;
}

/** @type {(element: Element) => Element[]} up to the root */
export function ancestorsOf(element) {
  const all = [];
  for (let above = elementAbove(element); above; above = elementAbove(above)) all.push(above);
  return all;
}

/**
 * The elements directly within one, and within its open shadow root.
 * @param {Element} element
 */
export function elementsBelow(element) {
  const children = childNodesOf(element).filter((child) => child instanceof Element);
  return [...children, ...(openShadowRootOf(element)?.children ?? [])];
}

/**
 * An element and all within it, the shallowest first.
 * @param {Element} element
 * @param {number} [limit] at about which to stop
 */
export function allWithin(element, limit = Infinity) {
  const found = [element];
  for (const next of found) {
    if (found.length >= limit) break;
    for (const child of elementsBelow(next)) found.push(child);
  }
  return found;
}
