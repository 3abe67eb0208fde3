"""Single pages with a login: what counts as signed out, and what is passed on."""

import functools
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

import pagetruth
from pagetruth.browser.process.chromium import find_chromium
from tests.crawler.product import FORM, SIGN_IN, Product
from tests.support.web import Answer, Site, redirect, rich_page

EMAIL = "<form><input type=email name=identifier><button>Next</button></form>"
CHROME = f"<header><nav>{'<a href=/x>Products and prices</a> ' * 30}</nav></header>"
SIGNED_OUT = {
    "/redirect": redirect("/login?next=/redirect"),
    "/odd-address": redirect("/door"),
    "/in-place": SIGN_IN,
    "/in-the-sites-frame": f"{CHROME}<main><h1>Sign in</h1>{FORM}</main>",
    "/without-words": "<input name=user><input type=password><button>OK</button>",
    "/german": "<h1>Acme</h1><form><input name=n><input type=password><button>Anmelden</button>",
    "/routed": "<script>setTimeout(() => history.replaceState(0, '', '#/signin'), 50)</script>Hi",
    "/email-first": f"<h1>Sign in to Acme</h1>{EMAIL}",
    "/provider-button": "<h1>Log in</h1><a href=/start>Continue with Google</a>",
    "/notice": "<p>Your session has expired.",
    "/reports": redirect("/"),
    "/bearer": Answer("No", 401),
    "/basic": Answer("No", 401, headers={"WWW-Authenticate": 'Basic realm="a"'}),
    "/shell": "<h1>Orders</h1><script>fetch('/bearer', {headers: {Authorization: 'a'}})</script>",
}
CAPTURED = {
    "/login": SIGN_IN,
    "/password": """<h1>Your password</h1><form><input type=password><input type=password>
        <input type=password><button>OK</button></form>""",
    "/users/new": "<form><input name=email><input type=password><button>Create user</button>",
    "/users/add": redirect("/users/new"),
    "/box": rich_page().replace("</main>", f"{FORM}</main>") + FORM,
    "/side-box": f"<h1>News</h1><p>Little is new.<aside>{FORM}</aside>",
    "/link": "<h1>Orders</h1><a href=/login>Log in</a>",
    "/newsletter": f"<nav><a href=/login>Sign in</a></nav><h1>Our newsletter</h1>{EMAIL}",
    "/security": "<h1>Login history</h1><p>Monday<p><a href=/logout>Sign out</a>",
    "/help": f"<h1>How to sign in</h1><p>{'Please sign in with your address. ' * 20}",
    "/optional-api": "<h1>Orders</h1><script>fetch('/bearer')</script>",
}


def words(shot):
    return " ".join(element.text for element in shot.record.elements if element.lines)


def stored(site, **items):
    pairs = [{"name": name, "value": value} for name, value in items.items()]
    return {"origins": [{"origin": site.url(""), "localStorage": pairs}]}


@pytest.fixture(scope="module")
def capturer():
    options = {"block_trackers": False, "consent": "keep", "viewport": "600x400"}
    with pagetruth.Capturer(allowed_networks="127.0.0.0/8", **options) as kept:
        yield kept


@pytest.fixture(scope="module")
def app():
    with Product() as site, Site("127.0.0.2") as provider:
        site.answers |= SIGNED_OUT | CAPTURED
        site["/"], site["/login?next=/redirect"] = CAPTURED["/link"], SIGN_IN
        site["/door"] = "<form><input name=a><input type=password><button>Tovább</button></form>"
        start = "/authorize?client_id=1&redirect_uri=2&state=s3cret"
        site["/federated"], provider[start] = redirect(provider.url(start)), EMAIL
        site.state = {"cookies": [site.sign_in()]}
        yield site


@pytest.mark.parametrize("path", [*SIGNED_OUT, "/federated"])
def test_a_page_that_wants_a_sign_in_is_an_error(capturer, app, path):
    with pytest.raises(pagetruth.CaptureError, match="renew storage_state") as raised:
        capturer.capture(app.url(path), storage_state=app.state)
    assert raised.value.reason == "signed_out"
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("path", CAPTURED)
def test_a_page_that_only_resembles_one_is_captured(capturer, app, path):
    assert capturer.capture(app.url(path), storage_state=app.state).record.profile.login


def test_without_a_login_a_sign_in_page_is_a_page(capturer, app):
    assert "Welcome" in words(capturer.capture(app.url("/in-place"), headers={"X-Team": "ml"}))


def test_an_application_that_drops_its_expired_token_is_not_given_it_again(capturer, site):
    site["/"] = "<script>localStorage.clear(); location = '/enter'</script>"
    site["/enter"] = f"<script>if (localStorage.token) location = '/'</script>{SIGN_IN}"
    with pytest.raises(pagetruth.CaptureError, match="signed_out"):
        capturer.capture(site.url(), storage_state=stored(site, token="0ld-t0ken"))


def test_a_refreshed_token_is_passed_on_and_kept_out_of_the_record(capturer, site):
    numbers = itertools.count(1)
    site["/"] = lambda: (
        f"""<body><script>const auth = JSON.parse(localStorage.auth);
        document.write(auth.refresh_token.at(-1), localStorage.view);
        auth.refresh_token = document.body.dataset.next = "r3fresh-t0ken-numb3r-" + {next(numbers)};
        localStorage.auth = JSON.stringify(auth); localStorage.view = "grid"</script>"""
    )
    state = stored(site, auth=json.dumps({"refresh_token": "r3fresh-t0ken-numb3r-0"}), view="list")
    shots = [capturer.capture(site.url(), storage_state=state) for _ in range(3)]
    assert list(map(words, shots)) == ["0list", "1list", "2list"]
    assert 'data-next="[redacted]"' in shots[-1].html


def test_each_page_of_a_kept_tab_gets_the_stored_items_and_no_preference(capturer, site):
    shows = "<script>document.write(localStorage.name, document.cookie)</script>"
    site["/"], site["/de"] = shows, Answer("Hallo", headers={"Set-Cookie": "lang=de"})
    state = stored(site, name="Ann")
    shots = [capturer.capture(site.url(path), storage_state=state) for path in ("/", "/de", "/")]
    assert words(shots[-1]) == "Ann"


def test_a_cookie_that_rotates_during_the_states_is_passed_on(capturer):
    with Product(rotates_every=1) as site:
        more = "<script>onscroll = () => { onscroll = null; fetch('/more') }</script>"
        site.private("/", f"<p style='height:900px'>Top<p>End{more}")
        site.private("/more")
        site.private("/next")
        state = {"cookies": [site.sign_in()]}
        capturer.capture(site.url(), storage_state=state, states="scroll")
        assert site.hits("/more")
        assert words(capturer.capture(site.url("/next"), storage_state=state)) == "Private /next"


GUEST = {"Set-Cookie": "sid=gu3st-1; Path=/; HttpOnly"}


@pytest.mark.parametrize(
    ("status", "refusal"),
    [
        (404, Answer(SIGN_IN)),
        (404, Answer(SIGN_IN, headers=GUEST)),
        (200, Answer(SIGN_IN, headers=GUEST)),
        (200, Answer("Not found", 404, headers=GUEST)),
    ],
)
def test_a_page_refused_while_another_gets_the_new_cookie_loads_again(capturer, status, refusal):
    has_rotated, has_refused = threading.Event(), threading.Event()

    def rotate_slowly():
        answer = site.answers["/slow"]()
        has_rotated.set()
        has_refused.wait(30)
        return answer

    def refuse():
        answer = site.answers["/private"]()
        has_refused.set()
        return answer

    with Product(refusal=refusal, rotates_every=2) as site, ThreadPoolExecutor(1) as threads:
        site.private("/private")
        site.private("/slow", Answer("Slow", status, delay=1))
        site["/rotating"], site["/overtaken"] = rotate_slowly, refuse
        capture = functools.partial(capturer.capture, storage_state={"cookies": [site.sign_in()]})
        capture(site.url("/private"))
        threads.submit(capture, site.url("/rotating"))
        has_rotated.wait(30)
        assert words(capture(site.url("/overtaken"))) == "Private /private"
    assert site.refused == 1


def test_a_site_that_does_not_rotate_has_several_pages_open_at_once(capturer, site):
    together, times = threading.Barrier(3, timeout=30), itertools.count(10**9)

    def page():
        together.wait()
        return Answer("Together", headers={"Set-Cookie": f"XSRF-TOKEN=a{next(times)}"})

    site["/"], site["/at-once"] = "First", page
    cookies = [{"name": n, "value": "a1b2c3", "domain": "127.0.0.1"} for n in ("sid", "XSRF-TOKEN")]
    capture = functools.partial(capturer.capture, storage_state={"cookies": cookies})
    capture(site.url())
    with ThreadPoolExecutor(3) as threads:
        for _ in range(2):
            paths = [f"/at-once?{n}" for n in range(3)]
            site.answers |= dict.fromkeys(paths, page)
            shots = list(threads.map(capture, map(site.url, paths)))
    assert list(map(words, shots)) == ["Together"] * 3


def test_a_labelled_page_says_whether_it_was_signed_in(site):
    site["/guest"] = Answer("<a href=/login>Sign in</a>", headers={"Set-Cookie": "sid=gu3st-1"})
    site["/member"] = (
        "<body><script>document.body.id = localStorage.token = 't0k' + 'en-1'</script>"
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium("")).new_page()
        page.goto(site.url("/guest"))
        assert pagetruth.label(page).record.profile is None
        page.goto(site.url("/member"))
        shot = pagetruth.label(page)
    assert shot.record.profile.login
    assert "t0ken-1" not in shot.html
