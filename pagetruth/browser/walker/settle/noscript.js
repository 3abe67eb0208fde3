// Once scripts are off, any restyle that reaches a `noscript` shows its markup as text.

/** @type {CSSStyleSheet | undefined} */
export let noscriptSheet;

/**
 * It is never undone: it has no effect while scripts run, and undoing comes before they do.
 * @param {[Document | ShadowRoot, Element[]][]} roots each with its elements
 */
export function hideNoscripts(roots) {
  for (const [root, elements] of roots) {
    if (!elements.some((element) => element.localName === "noscript")) continue;
    if (!noscriptSheet) {
      noscriptSheet = new CSSStyleSheet();
      noscriptSheet.replaceSync("noscript { display: none !important }");
    }
    const sheets = root.adoptedStyleSheets;
    if (!sheets.includes(noscriptSheet)) sheets.push(noscriptSheet);
  }
}
