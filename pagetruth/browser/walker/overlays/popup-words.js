// The words of newsletter, sign-in and advertising pop-ups, and of their buttons for closing.

import { anyFolded, CLOSE } from "./words.js";

export const SOLICITS = anyFolded(`newsletter, subscri, sign.?(up|in), log.?in, create.* account,
  mailing list, inbox, % off, discount, coupon, promo, \\boffer, \\bsale\\b, (get|download) (the|our) app,
  advertis, sponsor, abonn, anmeld, registr, rabatt, anzeige, werbung, inscri, connect(ez|er), publici,
  suscri, boletín, inicia.* sesión, descuento, iscriv, accedi, sconto, pubblicit, cadastr, desconto,
  nieuwsbrief, inloggen, korting, nyhetsbrev, zapisz, zaloguj, reklam, подпис, підпис, войти, скидк,
  реклам, bülten, giriş yap, indirim, berlangganan, iklan, đăng (ký|nhập), メルマガ, ニュースレター, 登録,
  ログイン, クーポン, 広告, 订阅, 訂閱, 登录, 登入, 注册, 註冊, 优惠, 優惠, 广告, 廣告, 구독, 로그인, 가입,
  할인, 광고, สมัคร, เข้าสู่ระบบ, सदस्यता, लॉग इन, اشترك, تسجيل, إعلان, הרשמ`);

const NOT_NOW = anyFolded(`^no.? thanks?, ^not (now|interested), ^(maybe |remind me )?later, ^skip,
  ^continue (to (the )?(site|article)|without), ^nein.? danke, ^später, ^non.? merci, ^plus tard,
  ^no.? gracias, ^ahora no, ^no.? grazie, ^não.? obrigad, ^agora não, ^nee.? (bedankt|dank), ^нет.? спасибо,
  ^не сейчас, ^позже, ^şimdi değil, ^nanti, ^後で, ^あとで, ^スキップ, ^跳过, ^跳過, ^暂不, ^稍[后後], ^나중에,
  ^건너뛰기, ^오늘.*않, ^لاحق`);

export const CLOSES = new RegExp(`^(${CLOSE})($|[^\\p{L}])|${NOT_NOW.source}`, "u");

/** These two are matched against ids, classes and addresses. */
export const CLOSER_NAME = /(?<!dis|en)close(?!d|t)|dismiss|(fa|icon)-(times|xmark|cross|x)\b/i;
export const AD_NAME =
  /(^|[^a-z])(ads?|advert\w*|adsby\w+|dfp|gpt|adhesion)([^a-z]|$)|interstitial|vignette|takeover/i;
export const POPUP_NAME = /pop-?up|newsletter|sign-?(up|in)|subscri|opt-?in|promo|campaign/i;
