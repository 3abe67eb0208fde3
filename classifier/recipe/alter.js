// Changes to a real page. `alterations.py` adds this to the page's end, with a call to one of them.

const FRAME = /nav|menu|side|foot|head|top|crumb/i;

/** @param {Element} element */
function proseIn(element) {
  // biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
  const length = (/** @type {Element} */ e) => (e instanceof HTMLElement ? e.innerText.length : 0);
  if (!element.checkVisibility()) return 0;
  return [...element.querySelectorAll("a")].reduce((sum, a) => sum - length(a), length(element));
}

/** @param {Element} element */
function isFrame(element) {
  const { width, height } = element.getBoundingClientRect();
  const isNamed = FRAME.test(`${element.tagName} ${element.id} ${element.getAttribute("class")}`);
  return isNamed && (height < 260 || width < innerWidth / 3 || element.tagName === "FOOTER");
}

/** @param {string} style */
function addStyle(style) {
  document.body.appendChild(document.createElement("style")).append(style);
}

/** @type {Record<string, (text: string, choice: number) => void>} */
export const alterations = {
  /** Replaces the main content, keeping the site's header, menus and footer. */
  replaceContent(markup) {
    /** @type {Element} */
    let main = document.body;
    for (;;) {
      const inner = [...main.children].find((child) => proseIn(child) > proseIn(main) * 0.75);
      if (!inner?.children.length || /^(TABLE|P|UL|DL|PRE)$/.test(inner.tagName)) break;
      main = inner;
    }
    const parts = [...main.childNodes].filter(
      (node) => !(node instanceof Element && (isFrame(node) || /STYLE|LINK/.test(node.tagName))),
    );
    const message = document.createElement("div");
    message.style.cssText = "padding:110px 30px 60px;flex:1";
    message.innerHTML = markup;
    const heights = parts.map((p) => (p instanceof Element ? p.clientHeight : 0));
    main.insertBefore(message, parts[heights.indexOf(Math.max(...heights))] ?? null);
    for (const part of parts) part.remove();
    // What is left of the content in other columns and sections goes too.
    for (const other of document.querySelectorAll("p, h1, h2, h3, table, form, img, pre, canvas")) {
      let above = /** @type {Element | null} */ (other);
      while (above && above !== message && !isFrame(above)) above = above.parentElement;
      if (!above && !other.contains(message)) other.remove();
    }
  },
  removeStyles(_, choice) {
    for (const sheet of document.querySelectorAll("style, link[rel~=stylesheet]")) sheet.remove();
    if (choice < 0.5) for (const image of document.images) image.srcset = image.src = "/missing";
  },
  /** As when a framework's style sheet fails and the theme's own arrives. */
  removeLargestStyleSheet() {
    /** @param {CSSStyleSheet} sheet */
    const size = (sheet) => {
      try {
        return [...sheet.cssRules].filter((rule) => !/::?before/.test(rule.cssText)).length;
      } catch {
        return 0;
      }
    };
    [...document.styleSheets].sort((a, b) => size(b) - size(a))[0]?.ownerNode?.remove();
  },
  loseAllPictures() {
    for (const source of document.querySelectorAll("source")) source.remove();
    for (const image of document.images) image.srcset = image.src = "/missing";
    addStyle("* { background-image:none !important }");
  },
  cover(markup, choice) {
    const veil = document.createElement("div");
    veil.style.cssText = `position:fixed;inset:0;z-index:2147483647;display:grid;place-items:center;
      background:${choice < 0.4 ? "#fff" : choice < 0.8 ? "#000b" : "#fffe"}`;
    veil.innerHTML = `<div style="background:#fff;color:#222;padding:40px">${markup}</div>`;
    document.body.append(veil);
  },
  /** As when the script that reveals sections on scrolling fails, or never fills them. */
  hideLowerPart(_, choice) {
    const top = innerHeight * (1 + choice);
    const bottom = top + Math.max(innerHeight * 2.5, document.body.scrollHeight * 0.6);
    const parts = [...document.body.querySelectorAll("*")].filter((element) => {
      const box = element.getBoundingClientRect();
      return box.top + scrollY > top && box.top + scrollY < bottom;
    });
    document.documentElement.style.minHeight = `${document.body.scrollHeight}px`;
    for (const part of parts) {
      if ((choice * 100) % 2 < 1) part.remove();
      else part.setAttribute("data-unrevealed", "");
    }
    addStyle("[data-unrevealed] { visibility:hidden !important }");
  },
  /** A modal that a visitor must answer, so the capture does not dismiss it. */
  openModal(_, choice) {
    const dialog = document.createElement(choice < 0.5 ? "dialog" : "div");
    dialog.innerHTML = `<h2>Where should we deliver?</h2><p>Prices depend on your region.</p>
      <select><option>North</option></select> <button>Go</button>`;
    dialog.style.cssText = `margin:auto;padding:${30 + choice * 70}px;background:#fff;color:#222`;
    const shade = `rgba(0,0,0,${0.35 + ((choice * 10) % 1) * 0.5})`;
    const backdrop = document.body.appendChild(document.createElement("div"));
    backdrop.append(dialog);
    if (dialog instanceof HTMLDialogElement) {
      addStyle(`::backdrop { background:${shade} }`);
      dialog.showModal();
    } else {
      backdrop.style.cssText = `position:fixed;inset:0;z-index:99999;display:flex;background:${shade}`;
    }
  },
  pileUp(_, choice) {
    const piled =
      "p,li,h1,h2,h3,td{position:relative!important;line-height:.35!important;height:4px!important;margin:0!important;padding:0!important}";
    addStyle(choice < 0.5 ? piled : "p,li,h1,h2,h3,h4,a{position:absolute!important}");
  },
  hideAll() {
    addStyle("body > * { visibility:hidden !important; opacity:0 !important }");
  },

  // These leave a page fit.
  losePictures(_, choice) {
    for (const image of [...document.images].filter((_, n) => n % 5 === Math.floor(choice * 2))) {
      image.srcset = image.src = "/missing";
    }
  },
  retitle(title) {
    document.title = title;
    const heading = [...document.querySelectorAll("h1, h2")].find((h) => h.checkVisibility());
    if (heading) heading.textContent = title;
  },
  addWidget(markup) {
    document.body.insertAdjacentHTML("afterbegin", markup);
  },
};
