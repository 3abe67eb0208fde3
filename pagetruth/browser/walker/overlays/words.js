// Matching words in many languages. Patterns and text are folded alike.

/**
 * Lower case, without accents or other marks.
 * @param {string} text
 */
export function folded(text) {
  const bare = text.normalize("NFD").replace(/\p{M}/gu, "").normalize("NFC");
  return bare.toLowerCase().replace(/\s+/g, " ").trim();
}

/** @param {string} words patterns, separated by commas */
export const anyOf = (words) =>
  words
    .trim()
    .split(/\s*,\s*/)
    .join("|");

/**
 * A pattern for folded text.
 * @param {string} words
 */
export const anyFolded = (words, flags = "u") => new RegExp(folded(anyOf(words)), flags);

export const CLOSE = folded(
  anyOf(`[x×✕✖✗╳⨉], close, dismiss, schliessen, schließen, fermer, cerrar, chiudi, sluiten, fechar,
    zamknij, stäng, luk+, sulje, zavřít, bezár, închide, κλείσιμο, закрыть, закрити, kapat, tutup, đóng,
    閉じる, とじる, 关闭, 關閉, 닫기, ปิด, बंद करें, বন্ধ করুন, إغلاق, بستن, סגור, סגירה`),
);
