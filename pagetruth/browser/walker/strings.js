/**
 * At most `length` characters, and never half of one: JSON cannot carry a lone surrogate.
 * @param {string} text
 * @param {number} length
 */
export function shortened(text, length) {
  if (text.length <= length) return text.toWellFormed();
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`.toWellFormed();
}

/** @param {string} text */
export function collapsed(text) {
  return text.replace(/[ \t\n\r\f]+/g, " ").trim();
}

/** @param {string} text with URLs in it, whether JSON or HTML */
export function withoutCredentials(text) {
  if (!text.includes("@")) return text;
  return text.replace(/((?:https?|wss?|ftp):\/\/|["'(]\/\/)[^\s/\\"'<>?#]{1,500}@/gi, "$1");
}
