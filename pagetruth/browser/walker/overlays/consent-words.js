// The words of consent notices in the large languages.

import { anyFolded, anyOf, CLOSE, folded } from "./words.js";

/** Matched against text as it is written, since every text node is tried. */
export const TOPIC = new RegExp(
  anyOf(`cookie, ciastecz, eväste, sütik, sütit, kakor, informasjonskapsl, slapuk, sīkdat, küpsis,
    kolačić, piškot, çerez, бисквитк, куки, galetes, traceurs, témoins, your privacy, your consent,
    einwilligung, privatsphäre, consentement, vie privée, consentimiento, su privacidad,
    tu privacidad, tua privacy, toestemming, sua privacidade, prywatność, クッキー, 쿠키, 隐私偏好,
    隱私偏好, 您的隐私, 您的隱私, คุกกี้, कुकी, কুকি, الارتباط, كوكيز, کوکی, کوکیز, עוגיות, \\bkuki`),
  "iu",
);

/** What tells a notice from a page about biscuits. */
export const CUES = anyFolded(
  `website, \\bsite, \\bsito, \\bsitio, webseite, webbplats, hjemmeside, nettst, sivust, stron[aiy],
    stranky, webov, weboldal, ιστοτοπ, ιστοσελ, сайт, experien, esperienza, erlebnis, ervaring,
    priva[ct], privee, datenschutz, prywatn, soukromi, integritet, tietosuoj, confidential,
    polic[yi], politi[cqk], polityk, richtlinie, beleid, consent, consens, zustimm, einwillig,
    toestemming, zgod, samty[ck], suostum, souhlas, hozzajarul, согла, συναιν, συγκαταθ, analy[sztk],
    anali[sztc], statisti, tracking, personali[sz], advertis, werbung, publici, pubblicit, reklam,
    brows, navega, naviga, third.part, partner, partenaire, preferen, we use cookies, uses cookies,
    use of cookies, verwenden cookies, nutzen cookies, utilisons des, (utiliz|us)amos cookies,
    gebruiken cookies, plik(i|ow) cookie, anvander, bruger cookies, bruker, kaytamme, pouziva,
    hasznal, folos, χρησιμοποι, использу, використов, конфиденц, конфіденц, sitemiz, sitesi,
    gizlilik, deneyim, kullan, situs, laman, pengalaman, menggunakan, trang web, trai nghiem, su dung,
    chinh sach, サイト, プライバシー, ポリシー, 利便性, 分析, 解析, 広告, を使用, を利用, 网站, 網站, 隐私,
    隱私, 政策, 体验, 體驗, 浏览, 瀏覽, 们使用, 們使用, 사이트, 개인정보, 정책, 분석, 광고, 경험, 사용합니다,
    เว็บไซต์, นโยบาย, ประสบการณ์, ใช้คุกกี้, साइट, अनुभव, गोपनीयता, उपयोग, সাইট, অভিজ্ঞতা, ব্যবহার, موقع, خصوصية,
    تجرب, ستخدم, سایت, استفاده, استعمال, אתר, פרטיות, משתמש`,
  "gu",
);

export const DECLINE =
  anyFolded(`reject, decline, refuse, deny, disagree, disallow, do(n.t| not) (accept|agree|consent|allow),
    without (accept|agree|consent), no.? thanks, opt.out, ablehnen, verweigern, nicht (zustimmen|akzept),
    lehne ab, ohne (zustimm|einwillig|akzept), sans accepter, rechaz, denegar, sin aceptar, no acepto,
    rifiut, senza accettare, non accetto, weiger, afwijzen, niet (akkoord|accept), rejeit, recus,
    nao aceit, sem aceitar, odrzu, odmow, nie (zgadzam|akcept), avvisa, avboj, neka, afvis, avsla,
    avvis, hylkaa, kielta, odmit, odmiet, nesouhlas, elutasit, resping, refuz, odbij, zavrn, atmest,
    noraid, keeldu, reddet, απορριψ, διαφων, отклон, отказ, відхил, отхвърл, kabul etmiyorum,
    tolak, tidak setuju, tu choi, khong đong y, 拒否, 同意しない, 同意しません, 許可しない, 同意せず, 拒绝, 拒絕,
    不同意, 不接受, 거부, 거절, 동의하지, 동의 안, ปฏิเสธ, ไม่ยอมรับ, अस्वीकार, প্রত্যাখ্যান, رفض, لا أوافق, رد کردن,
    رد همه, مسترد, דחי, דחה, לא מסכים`);

const ONLY = anyOf(`only, just, nur, uniquement, seulement, solo, solamente, alleen, enkel, apenas,
  somente, tylko, endast, bara, kun, bare, vain, pouze, jen, csak, doar, μονο, только`);
const NEEDED =
  anyOf(`neces+a, essen[tzc]i, esencial, required, notwendig, erforderlich, noodzakelijk,
  functione, niezbedn, wymagan, n.dv[ae]ndig, valttamatt, nezbytn, nutne, szukseges, απαραιτητ, необходим`);
const ONLY_NEEDED_ELSEWHERE = anyOf(`(必須|必要).*のみ, [仅僅只].*必[要需], 필수.*만, เฉพาะ.*จำเป็น,
  केवल.*आवश्यक, ضروري.*فقط, (sadece|yalnızca).*(gerekli|zorunlu), hanya.*(perlu|penting),
  chi.*can thiet, (лише|тільки).*необхідн, רק.*(הכרחי|חיוני)`);
export const ONLY_NEEDED = new RegExp(
  `(^| )(${ONLY}) .*(${NEEDED})|(${NEEDED}).* (${ONLY})$|^(accept|allow|use) (strictly )?(${NEEDED})\\S*( cookies)?$|${folded(ONLY_NEEDED_ELSEWHERE)}`,
  "u",
);

/** Declining by buying a subscription leads away from the page. */
export const PAYMENT = /subscri|\bpay\b|abonn|\babo\b|suscri|abbona|\bpag[ao]/u;

export const ACCEPT =
  anyFolded(`accept, agree, allow, consent, got it, understand, akzept, zustimm, stimme zu, einverstanden,
    verstanden, erlauben, zulassen, annehmen, d.accord, compris, autoriser, acept, entendido, permitir,
    de acuerdo, accett, capito, akkoord, toestaan, aceit, concordo, akcept, zgadzam, zgoda, rozumiem,
    godkann, tillat, tillad, godta, hyvaksy, salli, souhlas, prijm, rozumim, suhlas, elfogad, de acord,
    prihva, sprejm, sutink, piekrit, noustu, kabul, αποδ[εο]χ, συμφων, приня, согла, прийн, прием,
    terima, setuju, mengerti, chap nhan, đong y, 同意, 承諾, 許可, 了解, 受け入れ, 承認, 接受, 允许, 允許, 知道了,
    동의, 수락, 허용, ยอมรับ, อนุญาต, स्वीकार, सहमत, গ্রহণ, সম্মত, قبول, موافق, أوافق, پذیر, אישור, מסכים, מאשר, קבל`);

const GO_ON = anyOf(
  "ok(ay|e)?, continue, weiter, tamam, 確認, 确定, 確定, 확인, ตกลง, ठीक है, حسنا",
);
const SETTINGS =
  anyOf(`settings, preferences, manage, einstellungen, parametr, configur, impostazioni,
  instellingen, ustawienia, настро, ayarlar, pengaturan, cai đat, 設定, 设置, 설정, ตั้งค่า, सेटिंग, إعدادات, הגדרות`);
export const DISMISS = new RegExp(
  `^(${folded(GO_ON)}|${CLOSE})[^\\p{L}]*$|${folded(SETTINGS)}`,
  "u",
);
