// What fields for secrets are called. They are matched in lower case, with `-` and `_` as spaces.

/** @param {string} words alternatives, apart by commas; a space in one is optional */
const anyTerm = (words) =>
  new RegExp(words.trim().split(/,\s*/).join("|").replace(/ /g, " ?"), "u");

export const PASSWORD_WORDS = anyTerm(String.raw`
  pass (wor[dt]|wd|phrase|code), \bpwd?\b, ^(user |new |confirm )?pass\d?$, (recovery|seed|secret) phrase,
  kennwort, mot de passe, contraseña, ^clave$, \bsenha, palavra passe, wachtwoord, hasło, \bheslo,
  lösenord, adgangskode, passord, salasana, jelszó, şifre, \bparol[aă]\b, парол, κωδικός πρόσβασης,
  kata sandi, mật khẩu, รหัสผ่าน, पासवर्ड, كلمة (ال)?(مرور|سر), رمز عبور, סיסמ, 密码, 密碼, パスワード, 비밀 번호`);

/** A field that only speaks of a password. */
export const ABOUT_PASSWORDS = anyTerm(
  String.raw`\bhint, search, \blength, policy, (forgot|reset|recover).*(mail|user), (mail|user).*(forgot|reset|recover)`,
);

export const CARD_WORDS = anyTerm(String.raw`
  card (num|no\b|nr\b|#), \bcc (num|no\b), (credit|debit) card$, karten (nummer|nr),
  num[ée]ro de (la |votre )?carte, n[úu]mero d[eoa] (la |tu |su )?(tarjeta|cart[ãa]o),
  numero (della |di )?carta, kaart nummer, numer karty, číslo karty, kort nummer, kart numarası,
  номер (банковской )?карт, nomor kartu, số thẻ, หมายเลขบัตร, कार्ड (नंबर|संख्या), رقم (ال)?بطاق,
  شماره کارت, מספר (ה)?כרטיס, 卡号, 卡號, カード番号, 카드 번호`);

export const CODE_WORDS = anyTerm(String.raw`
  \b(cv[cvn]|csc|ccv)2?\b, \bt?otp\b, \b(2fa|mfa) (code|token|$), one time (code|pin),
  (security|verification|verify|authentication|authenticator|auth|sms|login|backup|recovery|card|digit|factor) code,
  card verification, (sicherheits|bestätigungs|verifizierungs|einmal) code, prüf (nummer|ziffer),
  cryptogramme, code (de (sécurité|vérification)|à usage unique),
  c[óo]digo de (seguridad|segurança|verifica|un solo uso), codice di (sicurezza|verifica),
  (beveiligings|verificatie) code, kod (weryfikacyjny|bezpieczeństwa|jednorazowy), (doğrulama|güvenlik) kodu,
  код (подтверждения|безопасности|из смс), (одноразовый|проверочный) код, kode (verifikasi|keamanan),
  mã (xác (minh|thực|nhận)|bảo mật), รหัสยืนยัน, ओटीपी, सत्यापन कोड, رمز (التحقق|الأمان), קוד (אימות|אבטחה),
  验证码, 驗證碼, 安全码, 安全碼, (セキュリティ|認証|確認)コード, ワンタイム, 인증 (번호|코드), 보안 코드`);

/** These count only with digits as the value, since a pin is many other things. */
export const PIN_WORDS = anyTerm(String.raw`
  \bm?pin\b, geheimzahl, code (secret|confidentiel), пин код, 暗証番号, पिन, الرقم السري`);
