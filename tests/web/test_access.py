"""Signing in and out, directly and behind nginx with TLS."""

import contextlib
import re
import shutil
import subprocess

import pytest
import requests
from playwright.sync_api import expect

import pagetruth
from tests.net.live_web import certificate
from tests.store.trajectories import made_up_shot
from tests.support.waiting import free_port, is_listening, wait_until
from tests.support.web import ROOT
from tests.web.browsing import PHONE, TOKEN, give_name, idle, press, upload_labels

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


@pytest.fixture
def page_id(project):
    with pagetruth.open_dataset(project.store, create=True) as dataset:
        return dataset.add(made_up_shot()).row.id


@pytest.fixture
def origin(project, page_id):
    with project.serving(SERVE_TOKEN=TOKEN, SERVE_WORKER=False) as origin:
        yield origin


@contextlib.contextmanager
def tls_proxy(folder, origin):
    """With the `location` block from the manual. Gives its origin and its certificate."""
    manual = (ROOT / "docs" / "classifier.md").read_text()
    location = re.search(r"(?s)location / \{.*?\}", manual)[0]
    key, port = certificate(folder / "key.pem", ["localhost"]), free_port()
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate {key}; ssl_certificate_key {key};
                {location.replace("http://127.0.0.1:8400", origin)}
            }}
        }}""")
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_until(lambda: is_listening(port))
            yield f"https://localhost:{port}", key
        finally:
            nginx.terminate()


def sign_in(page, token=TOKEN):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def test_any_other_address_needs_a_token(project, origin):
    def status_with(token):
        headers = {"Authorization": f"Bearer {token}"}
        return requests.get(f"{origin}/labels.csv", headers=headers).status_code

    assert "needs a token" in project.run("serve", "--host", "0.0.0.0").stderr
    assert status_with("wrong") == 401
    assert status_with(TOKEN) == 200


def test_signing_in_keeps_the_link_and_signing_out_ends_access(origin, new_page):
    page, link = new_page(**PHONE), f"{origin}/?site=b%C3%BCcher.de&reason=a%26b"
    page.goto(link)
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)
    sign_in(page, "mistyped")
    expect(page.get_by_role("heading")).to_have_text("That is not the token.")
    sign_in(page)
    expect(page.get_by_role("heading")).to_have_text("0 captures")
    assert page.url == link
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("button", name="Sign out").tap()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.request.get(f"{origin}/labels.csv").status == 401


def test_signing_in_never_leads_to_another_site(origin):
    for path in ["//a.test", "/\\a.test", "https://a.test", "/\t/a.test", "/\r\nA: b", ""]:
        form = {"token": TOKEN, "next": path}
        answer = requests.post(f"{origin}/sign-in", form, allow_redirects=False)
        assert answer.headers["Location"] == "/", path


def test_without_a_token_a_forwarded_host_is_not_believed(project):
    with project.serving(SERVE_WORKER=False) as origin:
        headers = {"Host": "rebound.test", "X-Forwarded-Host": "localhost"}
        assert requests.get(origin, headers=headers).status_code == 403


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_the_app_and_the_api_work_behind_a_tls_proxy(origin, page_id, tmp_path, new_page):
    with tls_proxy(tmp_path, origin) as (public, key):
        page = new_page(ignore_https_errors=True)
        page.goto(f"{public}/pages/{page_id}")
        sign_in(page)
        idle(page)
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        give_name(page, "Ada")
        press(page, "f")
        expect(page.locator("#status")).to_have_text("Saved. Labelled fit by Ada.")
        page.get_by_role("link", name="Overview").click()
        padding = "\n" * 1_500_000  # over nginx's own limit
        upload_labels(page, f"id,label\n{page_id},unfit{padding}".encode())
        expect(page.get_by_role("status")).to_contain_text("1 changed")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        assert page.url == f"{public}/"

        options = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "verify": key}
        job = requests.post(f"{public}/api/capture?url=a.test&wait=0", **options).json()
        assert job["links"]["job"].startswith(f"{public}/api/jobs/")
        assert requests.get(job["links"]["job"], **options).status_code == 202
