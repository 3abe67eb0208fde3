import contextlib
import logging
import signal
from typing import Any

from flask import Flask
from scrapy.settings import BaseSettings
from waitress.server import BaseWSGIServer, create_server
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from crawler.config.places import open_dataset, open_search_index
from pagetruth.records.errors import InputError, PagetruthError
from pagetruth.web import api, captures, failures, labelling, monitoring, openapi, views
from pagetruth.web.access import Access, check_binding
from pagetruth.web.dataset import ServedDataset
from pagetruth.web.errors import JsonErrorChannel, explain
from pagetruth.web.jobs import JobService

MAX_UPLOAD_BYTES = 100_000_000


def create_app(dataset: ServedDataset, token: str = "", desk: JobService | None = None) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    # Only the scheme. A forwarded host would let another site pass for a loopback address.
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=1)  # type: ignore[method-assign]
    app.extensions |= {"dataset": dataset, "jobs": desk}
    Access(token).guard(app)
    for module in (views, captures, labelling, failures, api, monitoring, openapi):
        app.register_blueprint(module.routes)
    for name in app.jinja_env.list_templates():  # or the first visitor waits for them
        app.jinja_env.get_template(name)
    app.register_error_handler(HTTPException, explain)
    app.register_error_handler(PagetruthError, explain)
    return app


def serve(settings: BaseSettings, host: str, port: int) -> None:
    token = str(settings["SERVE_TOKEN"] or "")
    check_binding(host, token)
    store, index = open_dataset(settings)
    desk = JobService(settings, store, index)
    served = ServedDataset(store, open_search_index(store, index), _places(settings))
    app = create_app(served.kept_fresh(), token, desk)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    listeners: dict[int, Any] = {}
    try:
        server = create_server(
            app,
            map=listeners,
            host=host,
            port=port,
            threads=api.MAX_WAITERS + 8,
            max_request_body_size=MAX_UPLOAD_BYTES,
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error}. Give --port.") from error
    for listener in listeners.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = JsonErrorChannel
    shown = f"[{host}]" if ":" in host else host
    print(f"Serving {store.location} at http://{shown}:{port}/", flush=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.closing(desk), contextlib.suppress(KeyboardInterrupt):
        server.run()


def _places(settings: BaseSettings) -> dict[str, str]:
    """They are shown in the app, so a URI that may hold a password is left for the user to add."""
    given = {name: str(settings[name]) for name in ("INDEX_URI", "FRONTIER_URI") if settings[name]}
    return {name: "..." if "@" in uri or "?" in uri else uri for name, uri in given.items()}
