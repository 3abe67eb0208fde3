// Choosing in a native select, whose open list is no part of the page and takes no click.

/**
 * @param {Element} hit the select, or an option of it
 * @param {string} text
 * @returns {string | null} why it cannot be done
 */
export function selectOption(hit, text) {
  const select = hit.closest?.("select");
  if (!select) return "there is no native select";
  if (select.matches(":disabled")) return "the select is disabled";
  const option = [...select.options].find((o) => o.label === text && !o.matches(":disabled"));
  if (!option) return "the select has no such option that can be chosen";
  select.focus({ preventScroll: true });
  select.selectedIndex = option.index;
  select.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  select.dispatchEvent(new Event("change", { bubbles: true }));
  return null;
}
