import assert from "node:assert/strict";
import { test } from "node:test";
import { walker } from "./support.js";

const { Names } = await walker("meaning/names.js");
const { roleOf } = await walker("meaning/roles.js");
const { Item, Run } = await walker("tree/item.js");

/** The item of the element with the id `it`, and the names of its page. */
function find(html) {
  document.body.innerHTML = html;
  const itemOf = new Map();
  const build = (node, parent) => {
    if (!(node instanceof Element)) return new Run(node.data, node);
    const item = new Item(node, null, parent, null);
    item.isInline = node.matches("b, i, span");
    item.content = [...node.childNodes].map((child) => build(child, item));
    itemOf.set(node, item);
    return item;
  };
  build(document.body, null);
  return [itemOf.get(document.getElementById("it")), new Names(itemOf)];
}

for (const [html, role, name] of [
  ["<button id=it> Save\n <b>dr</b>aft </button>", "button", "Save draft"],
  ["<a id=it href=/><div>Rye</div><div>loaf</div></a>", "link", "Rye loaf"],
  ["<a id=it href=/>Rye<br>loaf</a>", "link", "Rye loaf"],
  ["<a id=it href=/><img alt=Home></a>", "link", "Home"],
  ["<button id=it aria-label=Close title=Tip>x</button>", "button", "Close"],
  ["<button id=it title=Search>\ue900</button>", "button", "Search"],
  ["<button id=it><i aria-hidden=true>*</i>Go<i hidden>ne</i></button>", "button", "Go"],
  ["<button id=it><svg><title>Menu</title></svg></button>", "button", "Menu"],
  [
    "<p id=a>Town</p><p id=b>hall</p><input id=it aria-labelledby='b a no'>",
    "textbox",
    "hall Town",
  ],
  ["<label for=it>Town</label><input id=it placeholder=Bern>", "textbox", "Town"],
  ["<label>Agree <input id=it type=checkbox></label>", "checkbox", "Agree"],
  ["<input id=it type=search placeholder=Find value=bread>", "searchbox", "Find"],
  ["<div id=it contenteditable>A draft</div>", "textbox", ""],
  ["<input id=it type=submit>", "button", "Submit"],
  ["<select id=it multiple title=Sizes><option>S</select>", "listbox", "Sizes"],
  ["<button id=it role=presentation>Go</button>", "button", "Go"],
  ["<a id=it href=/ role='TAB link'>Prices</a>", "tab", "Prices"],
  ["<button id=it data-tooltip-content=Copy><svg></svg></button>", "button", "Copy"],
  ["<button id=it data-bs-title='<b>Copy</b> it' title=''></button>", "button", "Copy it"],
  ["<button id=it uk-tooltip='title: Copy; pos: top'></button>", "button", "Copy"],
  ["<button id=it data-tooltip=true></button>", "button", ""],
  ["<button id=it data-tooltip=Tip>Save</button>", "button", "Save"],
  ["<button id=it><i aria-hidden=true title=Copy></i></button>", "button", "Copy"],
  ["<sl-tooltip content=Copy><button id=it></button></sl-tooltip>", "button", "Copy"],
  ["<span aria-label=Copy><button id=it disabled></button></span>", "button", "Copy"],
  ["<nav aria-label=Main><button id=it></button></nav>", "button", ""],
  ["<p title=Row>Rye <button id=it></button></p>", "button", ""],
  ["<button id=it aria-describedby=t></button><p id=t hidden>Copy</p>", "button", "Copy"],
  ["<a id=it>Anchor</a>", null, "Anchor"],
]) {
  test(html, () => {
    const [item, names] = find(html);
    assert.equal(roleOf(item), role);
    assert.equal(names.of(item, role), name);
  });
}

test("a long name is cut, and never within a character", () => {
  const [item, names] = find(`<button id=it>${"🍞".repeat(400)}</button>`);
  const name = names.of(item, "button");
  assert.ok(name.length <= 300);
  assert.match(name, /^🍞+…$/u);
});
