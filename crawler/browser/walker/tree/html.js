import { openRoots } from "../dom.js";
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
      if (holdsSecret(element)) element.removeAttribute("value");
      if (element instanceof HTMLStyleElement && element.sheet && !element.firstChild) {
        element.append(rulesOf(element.sheet));
      }
    }
    for (const sheet of root.adoptedStyleSheets) {
      const style = document.createElement("style");
      style.append(rulesOf(sheet));
      (root instanceof ShadowRoot ? root : html).append(style);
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
