"""Whether a page marks itself as adult, or reads as such."""

import re
from urllib.parse import urlsplit

from pagetruth.records.record import Record

_DOMAINS = (".adult", ".porn", ".sex", ".xxx")
_MARKS = {
    "rating": re.compile(r"(?i)\s*(adult|mature|restricted|rta-5042)"),
    "isfamilyfriendly": re.compile(r"(?i)\s*false"),
}
_META = re.compile(r"(?i)<meta\s[^>]*>")
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
# Words that medicine, law and the news have little use for. "Sex", "adult" and "nude" are not such.
_EXPLICIT = re.compile(
    r"\b(porno?s?|pornstars?|xxx|hentai|milfs?|blowjobs?|handjobs?|cumshots?|creampies?|gangbangs?"
    r"|deepthroat|bukkake|camgirls?|sexcams?|sex (?:cams?|videos?|chat|tapes?)|anal sex|big tits"
    r"|threesomes?|bdsm|sluts?|nsfw|escort girls?|nudes|onlyfans|fucked|ficken|muschi|follando"
    r"|tetas|putas|salopes?|buceta|scopata|порно|минет|шлюхи|сиськи|سكس|نيك|sikiş|bokep|phim sex)\b"
    r"|(色情|成人视频|无码|無碼|無修正|中出し|巨乳|エロ動画|야동)"
)
_LEAST_DISTINCT, _LEAST_SHARE = 3, 0.01


def is_adult(record: Record, html: str) -> bool:
    if (urlsplit(record.final_url).hostname or "").endswith(_DOMAINS):
        return True
    for tag in _META.findall(html):
        given = dict(_ATTRIBUTE.findall(tag))
        name = given.get("name") or given.get("http-equiv") or given.get("itemprop") or ""
        if (mark := _MARKS.get(name.lower())) and mark.match(given.get("content", "")):
            return True
    shown = (f"{e.text} {e.attributes.get('alt', '')}" for e in record.elements if e.visible_box)
    text = " ".join([record.title] * 3 + list(shown)).lower()
    found = [match[0] for match in _EXPLICIT.finditer(text)]
    return len(set(found)) >= _LEAST_DISTINCT and len(found) >= _LEAST_SHARE * len(text.split())
