"""Which cookies hold a login, which saved logins are refused, and words that only look alike."""

import json
import math

import pytest

from pagetruth.net.credentials import Cookie, Login
from pagetruth.net.login.tokens import is_session_cookie, may_hold_session, tokens_in
from pagetruth.net.login.words import DEMANDS_SIGN_IN
from pagetruth.net.urls.action_urls import action_in_address
from pagetruth.records.errors import InputError

SESSIONS = "PHPSESSID phpbb3_sid _gitlab_session _gh_sess _client_session CF_Authorization"
ANONYMOUS = """
    _ga _ga_1A2B _gid _gat_UA-1 _gcl_au _fbp _hjSession_12 _uetsid _clsk _pk_ses.1.a _dd_s __cf_bm
    _cfuvid cf_clearance ajs_user_id AMP_TOKEN amplitude_id_a mp_1f_mixpanel ph_a_posthog
    OptanonAlertBoxClosed AWSALBCORS csrftoken
"""


@pytest.mark.parametrize("name", SESSIONS.split())
def test_a_session_cookie_that_begins_like_a_trackers_is_recognised(name):
    assert is_session_cookie(Cookie(name, "a8f3k2l9x0q7", "app.test"))


@pytest.mark.parametrize("name", ANONYMOUS.split())
def test_a_cookie_that_any_visitor_gets_holds_no_session(name):
    assert not may_hold_session(Cookie(name, "a8f3k2l9x0q7", "app.test", http_only=True))


def test_a_stored_token_that_begins_like_a_trackers_is_recognised():
    assert tokens_in("photos_auth_token", "a8f3k2l9x0q7") == {"a8f3k2l9x0q7"}


@pytest.mark.parametrize("expires", [math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("in_file", [False, True])
def test_a_cookie_whose_expiry_is_not_finite_is_refused(tmp_path, expires, in_file):
    state = {
        "cookies": [{"name": "sid", "value": "s3cret", "domain": "a.test", "expires": expires}]
    }
    (file := tmp_path / "state.json").write_text(json.dumps(state))
    with pytest.raises(
        InputError, match=f"storage_state .* 'sid' has expires={expires}"
    ) as refusal:
        Login.read(file if in_file else state, "storage_state")
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("text", ["You’ve been signed out", "You're logged out"])
def test_a_sign_out_notice_is_read_with_either_apostrophe(text):
    assert DEMANDS_SIGN_IN.search(text)


@pytest.mark.parametrize("query", ["delete_category=3", "delete_topic=7", "removeTag=5"])
def test_a_command_with_an_id_acts_whatever_it_is_aimed_at(query):
    assert action_in_address(f"https://app.test/admin.php?{query}", is_signed_in=False)


@pytest.mark.parametrize("query", ["id_annonce=5", "remove_filter=colour", "like_type=1"])
def test_a_parameter_that_only_resembles_a_command_does_not_act(query):
    assert action_in_address(f"https://app.test/list.php?{query}", is_signed_in=True) is None
