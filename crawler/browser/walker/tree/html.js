import { openRoots } from "../dom.js";
import { noscriptSheet } from "../settle/noscript.js";
import { toUndo } from "../undo.js";
import { holdsSecret } from "./attributes.js";
import { closedRoots } from "./build.js";

/**
 * The document as it is now, with its shadow roots and the style rules that scripts added.
 * It changes the document, so it comes last.
 */
export function renderedHtml() {
  const html = document.documentElement;
  const roots = openRoots();
  for (const root of closedRoots.values()) roots.push([root, [...root.querySelectorAll("*")]]);
  for (const [root, elements] of roots) {
    for (const element of elements) {
      const secret = holdsSecret(element) ? element.getAttribute("value") : null;
      if (secret !== null) {
        element.removeAttribute("value");
        toUndo(() => element.setAttribute("value", secret));
      }
      if (element instanceof HTMLStyleElement && element.sheet && !element.firstChild) {
        // Text put into the element itself would replace the sheet that scripts hold on to.
        const copy = /** @type {HTMLStyleElement} */ (element.cloneNode());
        copy.append(rulesOf(element.sheet));
        element.after(copy);
        toUndo(() => copy.remove());
      }
    }
    for (const sheet of root.adoptedStyleSheets.filter((each) => each !== noscriptSheet)) {
      const style = document.createElement("style");
      style.append(rulesOf(sheet));
      (root instanceof ShadowRoot ? root : html).append(style);
      toUndo(() => style.remove());
    }
  }
  const shadowRoots = roots.map(([root]) => root).filter((root) => root instanceof ShadowRoot);
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const opening = /** @type {Element} */ (html.cloneNode()).outerHTML.replace(/<\/html>$/, "");
  return `${doctype}${opening}${html.getHTML({ shadowRoots })}</html>`.toWellFormed();
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  return [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
}
