"""Phrases typical of junk pages, in many languages. Other features cover the rest."""

import re


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrase.strip() for phrase in phrases.split(",")))


STATUS_CODE = re.compile(r"(?<![\w.,$€-])(40[0134]|410|429|50[0234])(?![\w.,%-])")
ERROR = _any_of(
    r"""not found, n.t be found, not be found, n.t find, not find, n.t exist, not exist, went wrong,
    no longer (exists|available), \bo+ps\b, whoops, \berror\b, unavailable, maintenance,
    bad gateway, nicht gefunden, existiert nicht, \bfehler\b, introuvable, non trouvée, \berreur\b,
    n.existe (pas|plus), no encontrada, no se (ha )?enc[uo], no existe, non trovata, \berrore\b,
    não encontrad, não existe, niet gevonden, bestaat niet, nie znaleziono, nie istnieje, błąd,
    hittades inte, kunde inte hitta, ikke fundet, ikke funnet, ei löy[dt], nenalezena, nenájden,
    nem található, nu a fost găsit, не найден, не существует, ошибка, не знайден, bulunamadı,
    δεν βρέθηκε, غير موجود, لم يتم العثور, یافت نشد, پیدا نشد, לא נמצא, नहीं मिला, ไม่พบ,
    không tìm thấy, tidak ditemukan,
    見つかりません, エラー, 不存在, 找不到, 未找到, 出错, 찾을 수 없"""
)
BLOCKED = _any_of(
    r"""access (is )?denied, forbidden, unauthori[sz]ed, been blocked, just a moment, captcha,
    attention required, are (a )?human, (not|you) a robot, checking your browser, unusual traffic,
    too many requests, security check, ray id, request (was )?rejected, press (&|and) hold,
    in your (country|region), zugriff verweigert, kein roboter, accès (refusé|interdit),
    pas un robot, acceso denegado, un robot, accesso negato, acesso negado, toegang geweigerd,
    brak dostępu, доступ (запрещ|огранич), не робот, erişim engel, 拒绝,
    安全验证, 拒否, ロボットでは,
    접근이 (거부|차단), تم رفض"""
)
PLACEHOLDER = _any_of(
    r"""domain.*(for sale|parked|expired|registered), buy this domain, related searches,
    suspended, coming soon, under construction, launching soon, default (web ?)?(site )?page,
    test page, placeholder page, it works, welcome to (nginx|openresty|centos), index of /,
    web server (is|software), hosting provider, document ?root, your (new )?(web)?site is,
    steht zum verkauf, hier entsteht, im aufbau, en construcci?[tó], à vendre, en venta,
    próximamente, in costruzione, in vendita, em construção, suspensa, gereserveerd, te koop,
    w budowie, na sprzedaż, домен, в разработке, yapım aşamasında, 域名, 建设中, 準備中, 工事中,
    준비 ?중, قيد الإنشاء"""
)
# Stored models rely on the lists above as they are, so later words have lists of their own.
NOTICE = _any_of(
    r"""no longer here, outage, unable to (process|connect), not acceptable, time ?out,
    not available, site (is )?(closed|offline|down), nothing (to see )?here, be (right )?back,
    working on it, try again, \b(blocked|denied|banned)\b, not (authori[sz]ed|allowed), incident id,
    firewall, verify(ing)? (that )?you, (validate|filtered) .*request, enable (js|cookies),
    protected page, gesperrt, wartung, nicht (verfügbar|erreichbar), indisponible, bloqué,
    bloquead, mantenimiento, no disponible, manutenção, indisponível, manutenzione, bloccat,
    onderhoud, geblokkeerd, niet beschikbaar, zablokowan, zabronion, engellen, diblokir, disekat,
    недоступ, заблокирова, приостановлен, технические работы, ист[её]к, 维护, 禁止访问, 無法,
    メンテナンス, 利用できません, できませんでした, 점검, محظور"""
)
FOR_SALE = re.compile(
    r"domain.{0,40}(sale|available|purchase|parking|kaufen|verkauf)|\.\w+ (is|may be) for sale"
    r"|(buy|acquire|own|premium|get) (this )?domain|make (an|your) offer|域名.{0,12}售"
    r"|dom[aií]+n[ei]o?.{0,30}(vend|vent)|домен.{0,40}(прода|покуп|купи|зарегистр)"
)
GARBLED = re.compile(r"пїЅ|ï¿½|\ufffd|[ÐÑ][\x80-\xbf\u0152-\u20ac]")
SERVER_SET_UP = _any_of(
    r"""/var/www, document ?root, web server, replace this, (default|test|placeholder|welcome) page,
    (it|that) work(s|ed), administrator, you can (read|see) this, congratulations, installed,
    hosting, index\.html, config(uration)? file"""
)
SIGN_IN = _any_of(
    r"""\b(log|sign) ?(in|up)\b, password, \bregister\b, create (an )?account, anmeld, passwort,
    connexion, mot de passe, iniciar sesión, contraseña, \baccedi\b, \bsenha\b, inloggen, zaloguj,
    logga in, kirjaudu, вход, войти, пароль, giriş yap,
    登录, 登入, ログイン, 로그인, تسجيل الدخول, ورود"""
)
WAITING = _any_of(
    r"""^loading, loading ?(…|\.\.\.), please wait, redirecting, wird geladen, chargement, cargando,
    (enable|activ|aktiv|turn on|requires)\w* javascript, caricamento, carregando, ładowanie,
    javascript (is |ist )?(required|disabled|must|deaktiv), загрузка, yükleniyor,
    読み込み, 加载, 로딩"""
)
