// The words of consent notices in the main European languages, in lower case without accents.

/** @param {string} words separated by commas */
const anyOf = (words) =>
  words
    .trim()
    .split(/\s*,\s*/)
    .join("|");

/** @param {string} text */
export function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();
}

/** Matched against text as it is written, since every text node is tried. */
export const TOPIC = new RegExp(
  anyOf(`cookie, ciastecz, eväste, sütik, sütit, kakor, informasjonskapsl, slapuk, sīkdat, küpsis,
    kolačić, piškot, çerez, бисквитк, куки, galetes, traceurs, témoins, your privacy, your consent,
    einwilligung, privatsphäre, consentement, vie privée, consentimiento, su privacidad,
    tu privacidad, tua privacy, toestemming, sua privacidade, prywatność`),
  "iu",
);

/** What tells a notice from a page about biscuits. */
export const CUES = new RegExp(
  anyOf(`website, \\bsite, \\bsito, \\bsitio, webseite, webbplats, hjemmeside, nettst, sivust, stron[aiy],
    stranky, webov, weboldal, ιστοτοπ, ιστοσελ, сайт, experien, esperienza, erlebnis, ervaring,
    priva[ct], privee, datenschutz, prywatn, soukromi, integritet, tietosuoj, confidential,
    polic[yi], politi[cqk], polityk, richtlinie, beleid, consent, consens, zustimm, einwillig,
    toestemming, zgod, samty[ck], suostum, souhlas, hozzajarul, согла, συναιν, συγκαταθ, analy[sztk],
    anali[sztc], statisti, tracking, personali[sz], advertis, werbung, publici, pubblicit, reklam,
    brows, navega, naviga, third.part, partner, partenaire, preferen, we use cookies, uses cookies,
    use of cookies, verwenden cookies, nutzen cookies, utilisons des, (utiliz|us)amos cookies,
    gebruiken cookies, plik(i|ow) cookie, anvander, bruger cookies, bruker, kaytamme, pouziva,
    hasznal, folos, χρησιμοποι, использу`),
  "gu",
);

export const DECLINE = new RegExp(
  anyOf(`reject, decline, refuse, deny, disagree, disallow, do(n.t| not) (accept|agree|consent|allow),
    without (accept|agree|consent), no.? thanks, opt.out, ablehnen, verweigern, nicht (zustimmen|akzept),
    lehne ab, ohne (zustimm|einwillig|akzept), sans accepter, rechaz, denegar, sin aceptar, no acepto,
    rifiut, senza accettare, non accetto, weiger, afwijzen, niet (akkoord|accept), rejeit, recus,
    nao aceit, sem aceitar, odrzu, odmow, nie (zgadzam|akcept), avvisa, avboj, neka, afvis, avsla,
    avvis, hylkaa, kielta, odmit, odmiet, nesouhlas, elutasit, resping, refuz, odbij, zavrn, atmest,
    noraid, keeldu, reddet, απορριψ, διαφων, отклон, отказ, відхил, отхвърл`),
  "u",
);

const ONLY = anyOf(`only, just, nur, uniquement, seulement, solo, solamente, alleen, enkel, apenas,
  somente, tylko, endast, bara, kun, bare, vain, pouze, jen, csak, doar, μονο, только`);
const NEEDED =
  anyOf(`neces+a, essen[tzc]i, esencial, required, notwendig, erforderlich, noodzakelijk,
  functione, niezbedn, wymagan, n.dv[ae]ndig, valttamatt, nezbytn, nutne, szukseges, απαραιτητ, необходим`);
export const ONLY_NEEDED = new RegExp(
  `(^| )(${ONLY}) .*(${NEEDED})|(${NEEDED}).* (${ONLY})$|^(accept|allow|use) (strictly )?(${NEEDED})\\S*( cookies)?$`,
  "u",
);

/** Declining by buying a subscription leads away from the page. */
export const PAYMENT = /subscri|\bpay\b|abonn|\babo\b|suscri|abbona|\bpag[ao]/u;

export const ACCEPT = new RegExp(
  anyOf(`accept, agree, allow, consent, got it, understand, akzept, zustimm, stimme zu, einverstanden,
    verstanden, erlauben, zulassen, annehmen, d.accord, compris, autoriser, acept, entendido, permitir,
    de acuerdo, accett, capito, akkoord, toestaan, aceit, concordo, akcept, zgadzam, zgoda, rozumiem,
    godkann, tillat, tillad, godta, hyvaksy, salli, souhlas, prijm, rozumim, suhlas, elfogad, de acord,
    prihva, sprejm, sutink, piekrit, noustu, kabul, αποδ[εο]χ, συμφων, приня, согла, прийн, прием`),
  "u",
);

export const DISMISS =
  /^(ok(ay|e)?|close|dismiss|continue|schliessen|schließen|weiter|fermer|cerrar|chiudi|sluiten|fechar|zamknij|stang|luk+|sulje|[x×✕✖])\W*$|settings|preferences|manage|einstellungen|parametr|configur|impostazioni|instellingen|ustawienia/u;
