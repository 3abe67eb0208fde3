import io
import tarfile

import pytest

import pagetruth
from pagetruth.browser.consent import addon
from tests.browser.capturing import capture_all, record_of
from tests.support.web import ROOT, Answer, Site

CONTENT = "<!doctype html><meta charset=utf-8><main><h1>Real content</h1></main>"
WALL = "position:fixed;inset:0;background:#eee;z-index:9"
LANGUAGES = {
    "en": ("We use cookies on this site.", "Accept all", "Necessary cookies only"),
    "de": ("Diese Webseite verwendet Cookies.", "Alle akzeptieren", "Alle ablehnen"),
    "fr": ("Nous utilisons des cookies.", "Tout accepter", "Continuer sans accepter"),
    "es": ("Utilizamos cookies propias.", "Aceptar", "Rechazar todas"),
    "it": ("Questo sito usa i cookie.", "Accetta", "Rifiuta"),
    "nl": ("Wij gebruiken cookies.", "Akkoord", "Alleen noodzakelijke"),
    "pt": ("Usamos cookies neste site.", "Aceitar", "Rejeitar"),
    "pl": ("Ta strona używa ciasteczek.", "Akceptuję", "Odrzuć wszystkie"),
    "sv": ("Vi använder kakor på webbplatsen.", "Godkänn", "Endast nödvändiga"),
    "fi": ("Käytämme evästeitä.", "Hyväksy", "Hylkää"),
    "el": ("Χρησιμοποιούμε cookies.", "Αποδοχή", "Απόρριψη"),
    "ru": ("Мы используем файлы cookie на сайте.", "Принять", "Отклонить"),
    "tr": ("Sitemizde çerezler kullanılmaktadır.", "Kabul et", "Reddet"),
    "ja": ("当サイトはクッキーを使用します。", "同意する", "同意しない"),
    "ko": ("본 사이트는 쿠키를 사용합니다.", "모두 동의", "필수 쿠키만 허용"),
    "zh": ("本网站使用Cookie。", "全部接受", "全部拒绝"),
    "th": ("เว็บไซต์นี้ใช้คุกกี้", "ยอมรับ", "ปฏิเสธ"),
    "hi": ("यह साइट कुकीज़ का उपयोग करती है।", "स्वीकार करें", "अस्वीकार करें"),
    "ar": ("يستخدم هذا الموقع ملفات تعريف الارتباط.", "قبول", "رفض الكل"),
    "vi": ("Trang web này sử dụng cookie.", "Đồng ý", "Không đồng ý"),
}


def notice(text, accept, decline=None, style=WALL):
    press = "fetch('/{}' + location.pathname); this.parentNode.remove()"
    buttons = [("accepted", accept), ("declined", decline)]
    choices = "".join(f'<button onclick="{press.format(a)}">{b}</button>' for a, b in buttons if b)
    return f'<div style="{style}"><p>{text}</p>{choices}</div>'


ENGLISH = LANGUAGES["en"]
DECLINED = {name: notice(*words) for name, words in LANGUAGES.items()} | {
    "late": f"<template id=t>{notice(*ENGLISH)}</template>"
    "<script>setTimeout(() => document.body.append(t.content), 2000)</script>",
    "shadow": f"<div><template shadowrootmode=open>{notice(*ENGLISH)}</template></div>",
    "reloads": notice(*ENGLISH).replace("this.parentNode.remove()", "location.reload()"),
    "framed": f'<div style="{WALL}"><iframe src="OTHER/framed"></iframe></div>',
}
REMOVED = {
    "accept-only": notice(*ENGLISH[:2]),
    "pay": notice(*ENGLISH[:2], "Reject and subscribe"),
    "backdrop": f'<div style="{WALL}"></div>'
    + notice(*ENGLISH[:2], style="position:fixed;bottom:0;z-index:10"),
    "modal": f"<dialog id=d>{notice(*ENGLISH[:2], style='')}</dialog>"
    "<script>d.showModal()</script>",
}
KEPT = {
    "policy": notice(*ENGLISH, style=""),
    "bakery": notice("Fresh cookies every day!", "OK", style="position:fixed;bottom:0"),
    "shell": '<div style="position:fixed;inset:90px 0 0"><article>How this site uses cookies'
    "</article><button>Accept</button></div>",
}


def shown_text(record):
    return " ".join(text for element in record["elements"] for text in element["line_texts"])


@pytest.fixture(scope="module")
def captured():
    pages = DECLINED | REMOVED | KEPT
    with Site() as site, Site("127.0.0.2") as other:
        other["/framed"] = notice(*ENGLISH, style="")
        for name, html in pages.items():
            site[f"/{name}"] = CONTENT + html.replace("OTHER", other.url(""))
        urls = {name: site.url(f"/{name}") for name in pages}
        shots = capture_all(urls, allowed_networks="127.0.0.2")
    records = {name: record_of(shot) for name, shot in shots.items()}
    return records, {path for path, _ in site.log + other.log}


@pytest.mark.parametrize("name", DECLINED | REMOVED)
def test_a_notice_is_declined_or_removed_and_never_accepted(captured, name):
    record, asked = captured[0][name], captured[1]
    assert shown_text(record) == "Real content"
    assert record["flags"] == []
    assert record["consent"] == ("declined" if name in DECLINED else "removed")
    assert (f"/declined/{name}" in asked) == (name in DECLINED)
    assert f"/accepted/{name}" not in asked


@pytest.mark.parametrize("name", KEPT)
def test_real_content_about_cookies_stays(captured, name):
    record = captured[0][name]
    assert record["consent"] is None
    assert "cookies" in shown_text(record)


def test_a_notice_can_be_kept_and_is_then_flagged():
    shot = pagetruth.capture_html(CONTENT + notice(*ENGLISH), consent="keep")
    assert shot.record.flags == ["overlay"]


def serve_package(site, changed=b""):
    file, installed = io.BytesIO(), ROOT / "node_modules" / "@duckduckgo" / "autoconsent"
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as package:
        for name in ["LICENSE", "rules/rules.json", "dist/autoconsent.playwright.js"]:
            content, member = (installed / name).read_bytes() + changed, f"package/{name}"
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            package.addfile(entry, io.BytesIO(content))
    path = f"/@duckduckgo/autoconsent/-/autoconsent-{addon.VERSION}.tgz"
    site[path] = Answer(file.getvalue(), kind="application/gzip")


def test_the_add_on_declines_through_a_settings_dialog(project, site):
    serve_package(site)
    assert project.run("autoconsent", "--registry", site.url()).returncode == 0
    # The markup that the add-on's rule for this platform looks for. Declining takes two steps.
    site["/"] = f"""{CONTENT}<div id=onetrust-banner-sdk style="{WALL}">We use cookies on this site.
      <button>Accept</button><button id=onetrust-pc-btn-handler onclick="more.hidden = false">
      Settings</button><div id=more hidden><div id=onetrust-consent-sdk>
      <button class=save-preference-btn-handler
        onclick="fetch('/saved'); this.closest('#onetrust-banner-sdk').remove()">Save</button>
      </div></div></div>"""
    project.crawl(site.url())
    assert project.record(project.pages()[site.url()])["consent"] == "declined"
    assert site.hits("/saved") == 1


def test_a_changed_add_on_is_refused(project, site):
    serve_package(site, changed=b"\n")
    result = project.run("autoconsent", "--registry", site.url())
    assert result.returncode == 1
    assert not project.store.exists()
    assert "is not the one published" in result.stderr
