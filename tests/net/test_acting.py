"""Which links act, going by their address."""

import pytest

from pagetruth.net.urls.action_urls import action_in_address, is_action_url

ACTING = """
    /orders/1/delete /orders?action=delete&id=2 /subscription/cancel /Items/DeleteItem?id=4
    /shop/?add-to-cart=12 /cart/?remove_item=9f&x=1 /cart/add/12 /delete-account /todo/done/3
    /posts/7/archive /posts/7/like /orders/1?_method=DELETE /todo?del=3 /toggle/3 /del.php?id=3
    /logout /a/Sign-Out.aspx /?action=logoff /api/userLogout /déconnexion /cerrar-sesion /выйти
    /会員/ログアウト /kunden/3/löschen /docs/12/delete /vote?id=1&how=up
    /notifications/mark-all-read
    /admin/auth/user/3/delete/ /users/sign_out /services/nginx/restart /cache/clear-cache
    /wp-admin/post.php?post=1&action=trash /wp-admin/plugins.php?plugin=a&_wpnonce=1f
    /secure/DeleteIssue!default.jspa?id=10 /secure/WorkflowUIDispatcher.jspa?id=1&atl_token=x
    /index.php?route=/sql&sql_query=DROP+TABLE+a /index.php?r=post/delete&id=1
    /index.php?/items/delete/3 /index.php?task=article.trash /w/index.php?title=A&action=watch
    /Orders?handler=Delete&id=3 /course/mod.php?sesskey=a&hide=3 /checkout/cart/add/product/1/
    /user_delete.php?uid=3 /index.php?action=deleteuser&id=3 /jobs/5/retry /Admin/ApproveInvoice/3
"""
ACTING_WITH_A_LOGIN = """
    /ann/repo/action/star /wiki/Start/delete /settings/remove-avatar /settings/2fa/reset
    /account/logout-everywhere-and-forget-this-device /auth/logoutAll /logout2 /session/end
"""
PAGES = """
    / /blog/how-to-delete-your-account /cancellation-policy /books /issues/new /orders/1 /login
    /orders/1/edit /blog-outline /catalogoutlet /design-outdoors /escientia /archive/2019/05
    /archive /orders?status=cancelled /search?q=delete /list?start=20 /checkout /subscribe /donate
    /login?next=/orders/1/delete /authorize?client_id=a&nonce=b /watch?v=1 /help/delete-account
    /admin/auth/user/3/change/ /admin/auth/user/add/ /wp-admin/edit.php?post_status=trash
    /wp-admin/post.php?post=1&action=edit /ann/repo/issues?state=closed /browse/ABC-12 /trash
    /index.php?route=/sql&sql_query=SELECT+1 /w/index.php?title=Delete&action=history /cgi-bin/a
    /refund-policy /blog/2019/05/cancel-culture /block/12345 /deleted-items /remote/удаленная-работа
    /ann/repo/actions/runs/3 /ann/repo/stars /noticias/del/3-de-mayo /page?mode=archive
"""
PAGES_WITHOUT_A_LOGIN = """
    /docs/Web/API/Map/delete /sql/delete.html /remove-background /wiki/Cancel /password/reset
    /questions/123/remove-duplicates
"""


def url_of(path):
    return f"https://app.test{path}"


@pytest.mark.parametrize("path", ACTING.split())
def test_an_address_acts_in_every_crawl(path):
    assert action_in_address(url_of(path), is_signed_in=False)
    assert is_action_url(url_of(path))


@pytest.mark.parametrize("path", ACTING_WITH_A_LOGIN.split())
def test_an_address_acts_with_a_login(path):
    assert is_action_url(url_of(path))


@pytest.mark.parametrize("path", PAGES.split())
def test_an_address_is_a_page(path):
    assert action_in_address(url_of(path), is_signed_in=False) is None
    assert action_in_address(url_of(path), is_signed_in=True) is None


@pytest.mark.parametrize("path", PAGES_WITHOUT_A_LOGIN.split())
def test_an_address_is_a_page_without_a_login(path):
    assert action_in_address(url_of(path), is_signed_in=False) is None
