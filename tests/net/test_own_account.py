import pytest

from pagetruth.net.login.own_account import touches_own_account

MULTIPART = '--x\r\nContent-Disposition: form-data; name="old_password"\r\n\r\nrye\r\n--x--'
TOUCHING = [
    "GET /user/logout",
    "GET /index.php?action=signout",
    "GET /account/delete",
    "POST /admin/logout/",
    "POST /session _method=delete",
    "DELETE /api/sessions/current",
    "POST /password_change/",
    "POST /save user[password]=rye",
    f"POST /save {MULTIPART}",
    "POST /user/settings/account/email email=a",
    "POST /admin/account/ name_email-email=a",
    "POST /save user[email]=a",
    'PATCH /api/me {"email": "a"}',
    "POST /user/settings/security/two_factor/disable",
    "POST /user/settings/applications name=ci",
    "POST /user/settings/keys title=laptop",
    "POST /api/tokens",
    "POST /user/settings/account/delete",
    "DELETE /api/users/1",
    'POST /graphql {"query": "mutation { changeEmail(to: 1) }"}',
    'POST /graphql {"operationName": "DeleteAccount"}',
]
HARMLESS = [
    "GET /user/settings/account",
    "GET /password_change/",
    "POST /contact email=a&message=my+password",
    "POST /ada/mill/issues/new _csrf=1&title=Delete+account",
    "POST /notes authenticity_token=1&csrfmiddlewaretoken=1&text=a",
    "POST /repo/migrate auth_password=&name=mill",
    "POST /api/token/refresh",
    "POST /pages/3/delete/",
    "DELETE /api/users/1/notes/3",
    "POST /user/settings full_name=Ada",
    'POST /graphql {"query": "mutation { addNote(text: 1) }"}',
]


@pytest.mark.parametrize("request_line", TOUCHING + HARMLESS)
def test_what_touches_the_login(request_line):
    method, path, body = [*request_line.split(" ", 2), ""][:3]
    found = touches_own_account(method, f"http://app.test{path}", body.encode())
    assert found == (request_line in TOUCHING)


def test_the_page_that_sends_it_counts():
    assert touches_own_account("POST", "http://app.test/rpc", b"email=a", "http://app.test/#/me")
