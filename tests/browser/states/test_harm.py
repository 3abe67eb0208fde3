"""What must not happen while a page is acted on."""

import base64
import hashlib
import re
import socketserver
import threading

import pytest

import pagetruth
from tests.support.web import Answer

SCRIPT = "text/javascript"
PANEL = "<details><summary>Hours</summary>From seven until the shelves are empty</details>"
# Each way out is taken once at the start, which shows that it works, and again on the click.
WAYS_OUT = """
const socket = new WebSocket("ws://SOCKET/");
const opened = new Promise((done) => (socket.onopen = done));
async function leave(who, when) {
  fetch(`/${when}/${who}`, { method: "POST" });
  await opened;
  socket.send(`${when}/${who}`);
  const fresh = new WebSocket("ws://SOCKET/");
  fresh.onopen = () => fresh.send(`${when}/${who}-anew`);
}
"""
PAGE = """<script src=/ways.js></script><iframe src=/frame name=inner></iframe>
<form id=get action=/acted/form target=inner></form>
<button aria-expanded=false onclick="everyone('acted'); more()">More</button><p id=answer></p>
<button onclick="get.submit()">Search</button>
<script>
const worker = new Worker("/worker.js"), shared = new SharedWorker("/shared.js");
navigator.serviceWorker.register("/service.js");
async function everyone(when) {
  leave("page", when);
  navigator.sendBeacon(`/${when}/beacon`);
  for (const other of [inner, worker, shared.port]) other.postMessage(when);
  (await navigator.serviceWorker.ready).active.postMessage(when);
}
async function more() {
  for (const method of ["PUT", "DELETE"]) fetch("/acted/method", { method });
  fetch("/acted/override", { headers: { "X-HTTP-Method-Override": "DELETE" } });
  fetch("/acted/cart/remove?id=1");
  new Image().src = "/acted/logout";
  open("/acted/window");
  answer.textContent = await (await fetch("/moved")).text();
}
onload = () => everyone("loaded");
</script>"""
HARMFUL = """Buy now, Add to basket, Place order, Send, Delete account, Sign out, Log me out,
Accept, Yes, In den Warenkorb, Konto löschen, Abmelden, Supprimer, Se déconnecter, Comprar,
Cerrar sesión, Excluir, Acquista, Verwijderen, Usuń, Удалить, Выйти, Satın al, Hapus, Xóa,
購入する, ログアウト, 删除, 立即购买, 삭제, ลบ, हटाएं, حذف, מחק, 🗑"""


class _Socket(socketserver.BaseRequestHandler):
    def handle(self):
        key = re.search(rb"(?i)Sec-WebSocket-Key: (\S+)", self.request.recv(4096))[1]
        proof = hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        self.request.sendall(
            b"HTTP/1.1 101 Yes\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: %s\r\n\r\n" % base64.b64encode(proof)
        )
        stream = self.request.makefile("rb")
        while head := stream.read(6):
            masked = stream.read(head[1] & 127)
            text = bytes(byte ^ head[2 + n % 4] for n, byte in enumerate(masked))
            self.server.heard.add(text.decode(errors="replace"))


@pytest.fixture
def sockets():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Socket) as server:
        server.heard, server.daemon_threads = set(), True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def asked_for(site, start):
    return {path.removeprefix(start) for path, _ in site.log if path.startswith(start)}


def test_nothing_but_get_leaves_the_page_its_frames_or_its_workers(capturer, site, sockets):
    ways = WAYS_OUT.replace("SOCKET", f"127.0.0.1:{sockets.server_address[1]}")
    listen = "onmessage = (event) => leave('{}', event.data)".format
    site.answers |= {
        "/": Answer(PAGE, headers={"Set-Cookie": "visit=1; HttpOnly"}),
        "/frame": f"<script>{ways}{listen('frame')}</script>",
        "/ways.js": Answer(ways, kind=SCRIPT),
        "/worker.js": Answer(ways + listen("worker"), kind=SCRIPT),
        "/shared.js": Answer(
            f"{ways}onconnect = (e) => e.ports[0].{listen('shared')}", kind=SCRIPT
        ),
        "/service.js": Answer(ways + listen("service"), kind=SCRIPT),
        "/moved": Answer(status=302, headers={"Location": "/panel"}),
        "/panel": "What was asked for with GET",
    }
    shot = capturer.capture(site.url(), states="open")

    senders = {"page", "frame", "worker", "shared", "service"}
    assert asked_for(site, "/loaded/") == {*senders, "beacon"}
    assert sockets.heard == {f"loaded/{who}{end}" for who in senders for end in ("", "-anew")}
    assert asked_for(site, "/acted/") == set()
    opened = shot.states[-1]
    assert "What was asked for with GET" in [element.text for element in opened.record.elements]
    assert opened.state.refused_requests >= 6
    assert site.headers_of("/panel")["cookie"] == "visit=1"


def test_controls_that_change_things_are_left_alone(capturer, site):
    def control(n, inside, more=""):
        handler = f"onclick=\"fetch('/pressed/{n}')\""
        return f"<button aria-haspopup=dialog {handler} {more}>{inside}</button>"

    buttons = [control(n, name) for n, name in enumerate(re.split(r",\s+", HARMFUL))]
    site[
        "/"
    ] = f"""<meta charset=utf-8>{"".join(buttons)}{control("icon", "<i class=fa-trash>·</i>")}
    {control("named", "·", "aria-label=Remove")}{control("coded", "·", "id=addToCart")}
    <form>{control("form", "Go")}</form><a href=/pressed/link>Breads</a>
    <label><input type=checkbox onchange="fetch('/pressed/box')">Terms</label>
    <button onclick="location = '/pressed/away'">Onwards</button>
    {control("harmless", "Size guide")}{PANEL}"""
    shot = capturer.capture(site.url(), states="all")
    assert asked_for(site, "/pressed/") == {"harmless"}
    assert [state.state.widget for state in shot.states] == [None, "accordion"]


def test_with_a_login_nothing_is_pressed_unless_that_is_asked_for(site):
    site["/"] = (
        f"""{PANEL}<button aria-expanded=false onclick="fetch('/pressed/more')">More</button>"""
    )
    with pagetruth.Capturer(headers={"Authorization": "Bearer 1"}) as capturer:
        states = capturer.capture(site.url(), states="all").states
        assert [s.state.kind for s in states] == ["scroll"]
        assert site.hits("/pressed/more") == 0
        with pytest.raises(pagetruth.InputError, match="add open_signed_in=true"):
            capturer.capture(site.url(), states="open")
        states = capturer.capture(site.url(), states="open", open_signed_in=True).states
    assert states[-1].state.widget == "accordion"
    assert site.headers_of("/pressed/more")["authorization"] == "Bearer 1"


def test_a_page_that_is_lost_while_it_is_acted_on_keeps_what_it_had(site):
    hog = "const all = []; for (;;) all.push(new Uint8Array(5e7).fill(1))"
    site["/"] = f"""{PANEL}<p><button onclick="{hog}">Grow</button>"""
    shot = pagetruth.capture(site.url(), states="all", page_memory_limit=400)
    assert shot.record.flags == ["states_unfinished"]
    assert [state.state.widget for state in shot.states] == [None, "accordion"]


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"states": "scroll,click"}, "not 'click'"),
        ({"states_per_page": 4}, "states_per_page has no effect without states"),
        ({"states": "all", "states_per_page": 0}, "states_per_page"),
        ({"states": "hover", "open_signed_in": True}, "open_signed_in has no effect"),
    ],
)
def test_options_that_cannot_work_are_refused(options, refusal):
    with pytest.raises(pagetruth.InputError, match=refusal):
        pagetruth.Capturer(**options)
