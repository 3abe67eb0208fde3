"""CDXJ index lines. pywb looks a response up by the key, ReplayWeb.page by the fields."""

import json

from pagetruth.archives.writing.post_queries import pywb_query, replayweb_query
from pagetruth.archives.writing.surt import surt
from pagetruth.records.recording import Exchange


def index_line(exchange: Exchange, of_record: dict[str, str]) -> bytes:
    url, facts = exchange.url, {"url": exchange.url, "status": str(exchange.status), **of_record}
    if exchange.method != "GET":
        query = pywb_query(exchange)
        url += f"{'&' if '?' in url else '?'}__wb_method={exchange.method}"
        url += f"&{query}" if query else ""
        facts |= {"method": exchange.method, "requestBody": replayweb_query(exchange)}
    return f"{surt(url)} {exchange.time:%Y%m%d%H%M%S} {json.dumps(facts)}\n".encode()
