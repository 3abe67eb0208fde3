// Numbers for elements, by which Python follows one from state to state.

/** @type {Element[]} */
const numbered = [];
/** @type {Map<Element, number>} */
const numbers = new Map();

/**
 * From 1, since 0 stands for the document.
 * @param {Element} element
 */
export function numberOf(element) {
  const number = numbers.get(element) ?? numbered.push(element);
  numbers.set(element, number);
  return number;
}

/** @param {number} number */
export const nodeAt = (number) => numbered[number - 1] ?? document.documentElement;
