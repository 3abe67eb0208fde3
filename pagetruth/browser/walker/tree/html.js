import { noscriptSheet } from "../settle/noscript.js";
import { toUndo } from "../undo.js";
import { knownRoots } from "./build.js";
import { holdsSecret, secretAttributesOf } from "./secrets.js";

/**
 * The document as it is now, with its shadow roots and the style rules that scripts added.
 * It changes the document, so it comes last.
 */
export function renderedHtml() {
  const html = document.documentElement;
  const roots = knownRoots();
  for (const [root, elements] of roots) {
    for (const element of elements) {
      if (holdsSecret(element)) removeSecret(element);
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
  const noscripts = roots.flatMap(([root]) => [...root.querySelectorAll("noscript")]);
  const inner = noscripts.reduce(withMarkupOf, html.getHTML({ shadowRoots }));
  return `${doctype}${opening}${inner}</html>`.toWellFormed();
}

/** @param {Element} field */
function removeSecret(field) {
  for (const name of secretAttributesOf(field)) {
    const value = field.getAttribute(name) ?? "";
    field.removeAttribute(name);
    toUndo(() => field.setAttribute(name, value));
  }
  const content = [...field.childNodes];
  if (!content.length) return;
  field.replaceChildren();
  toUndo(() => field.replaceChildren(...content));
}

/**
 * A `noscript` is parsed as text while scripts run, and that text is escaped once they are off.
 * @type {(html: string, noscript: Element) => string}
 */
function withMarkupOf(html, { outerHTML, innerHTML, textContent, childElementCount }) {
  const markup = textContent ?? "";
  if (childElementCount || markup === innerHTML || /<\/noscript/i.test(markup)) return html;
  const opening = outerHTML.slice(0, -`${innerHTML}</noscript>`.length);
  return html.replaceAll(outerHTML, () => `${opening}${markup}</noscript>`);
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  return [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
}
