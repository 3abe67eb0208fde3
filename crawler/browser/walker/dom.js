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
export const firstChildOf = getter(Node.prototype, "firstChild");
/** @type {(node: Node) => ChildNode | null} */
export const nextSiblingOf = getter(Node.prototype, "nextSibling");
/** @type {(node: Element) => string} */
export const localNameOf = getter(Element.prototype, "localName");
/** @type {(node: Element) => ShadowRoot | null} */
export const openShadowRootOf = getter(Element.prototype, "shadowRoot");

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
