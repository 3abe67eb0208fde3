// Controls that say that they open something. Only for these do a script's own requests go out.

import { attributeOf, matchesSelector } from "../dom.js";
import { anyOf, folded } from "../overlays/words.js";
import { isFolded } from "./hints.js";

export const MENU_WORDS =
  "menu, burger, ☰, ≡, меню, μενού, メニュー, 菜单, 選單, 메뉴, قائمة, תפריט, เมนู";

const DECLARING = `summary, [aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=""]),
  [aria-expanded=false], [aria-expanded=true], [role=tab], [role=combobox], [popovertarget],
  [commandfor]:is([command=show-modal], [command=show-popover], [command=toggle-popover])`;
/** Of Bootstrap and its like. `tooltip` and `button` are found on controls of every kind. */
const TOGGLED = /^(collapse|dropdown|list|modal|offcanvas|pill|tab)$/;
const ONLY_MENU = new RegExp(
  `^((open|show|toggle|main|mobile|navigation) )*(${folded(anyOf(MENU_WORDS))})$`,
  "u",
);

/**
 * @param {Element} element
 * @param {string} name its accessible name
 */
export function declaresOpening(element, name) {
  if (matchesSelector(element, "[aria-pressed]:not([aria-expanded])")) return false;
  const toggled = ["data-toggle", "data-bs-toggle"].map((n) => attributeOf(element, n) ?? "");
  // A stepper or a table's toolbar controls something too, but that is already shown.
  const root = /** @type {Document} */ (element.getRootNode());
  const controlled = root.getElementById?.(attributeOf(element, "aria-controls") ?? "");
  return (
    matchesSelector(element, DECLARING) ||
    toggled.some((value) => TOGGLED.test(value)) ||
    Boolean(controlled && isFolded(controlled)) ||
    ONLY_MENU.test(folded(name))
  );
}
