// Reading computed values.

/**
 * Split at a separator, but not inside brackets or quotes.
 * @param {string} value
 * @param {string} separator
 */
export function splitValue(value, separator) {
  const parts = [];
  let [depth, start, quoted] = [0, 0, false];
  for (let n = 0; n <= value.length; n++) {
    const character = value[n];
    if (character === "\\") n++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === "(") depth++;
    else if (character === ")") depth--;
    else if (n === value.length || (character === separator && !depth)) {
      parts.push(value.slice(start, n).trim());
      start = n + 1;
    }
  }
  return parts.filter(Boolean);
}

/**
 * A length, a percentage of `whole`, or a calculation with both.
 * @param {string} value
 * @param {number} whole
 */
export function pixelsOf(value, whole) {
  if (!value.includes("(")) {
    return (Number.parseFloat(value) || 0) * (value.endsWith("%") ? whole / 100 : 1);
  }
  const absolute = value.replace(/([\d.e]+)%/g, (_, share) => `${(share * whole) / 100}px`);
  try {
    return CSSNumericValue.parse(absolute).to("px").value;
  } catch {
    return 0;
  }
}

/**
 * Top, right, bottom and left from the one to four values of a shorthand.
 * @param {string} value
 */
export function fourSides(value) {
  const [top = "0", right = top, bottom = top, left = right] = splitValue(value, " ");
  return [top, right, bottom, left];
}

/** @param {string} colour in any colour space */
export function alphaOf(colour) {
  if (colour.startsWith("rgb(")) return 1;
  const alpha = /(?:^rgba\(.*,|\/)\s*([\d.e-]+)\)$/.exec(colour);
  return alpha ? Number(alpha[1]) : 1;
}

/** @param {string} value */
export function coloursIn(value) {
  return value.match(/(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^)]*\)/g) ?? [];
}

/**
 * The argument of a filter function such as `blur`, if it is there.
 * @param {string} filter
 * @param {string} name
 */
export function filterAmount(filter, name) {
  const start = filter.indexOf(`${name}(`);
  return start < 0 ? null : Number.parseFloat(filter.slice(start + name.length + 1));
}
