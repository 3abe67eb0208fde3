"""The classifier's features. Each is a pure function of one capture."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from classifier.features import layers, style, words
from classifier.features import measures as m
from classifier.features.page import Page
from pagetruth.records.fitness import Defect
from pagetruth.records.labels import Category, Flag, Hidden
from pagetruth.store.captures import Capture, decode_image, overview_of


class Topic(NamedTuple):
    """A group of features, with the reasons shown when it counts against or for a page."""

    against: str
    in_favour: str


class Feature(NamedTuple):
    name: str
    topic: Topic
    direction: int
    """The monotone constraint: 1 if higher means fitter, -1 if less fit, 0 for none."""
    measure: Callable[[Page], float]


_TEXT = Topic("little text of its own", "plenty of text of its own")
_PARTS = Topic("few elements besides header and footer", "many elements of its own")
_ERROR = Topic(Defect.ERROR.value, "no sign of an error")
_NOTICE = Topic(Defect.NOTICE.value, "does not read like a notice")
_GARBLED = Topic("its text is garbled", "its text is legible")
_WALL = Topic(Defect.WALL.value, "no sign of a block")
_PARKED = Topic(Defect.PARKED.value, "no sign of a placeholder")
_SIGN_IN = Topic("little but a sign-in form", "no sign-in wall")
_WAITING = Topic(Defect.WAITING.value, "not stuck on a loader")
_STYLE = Topic("its styles seem to be missing", "styled as intended")
_ASSETS = Topic("many pictures are missing", "its pictures loaded")
_OVERLAP = Topic("text overlaps other text", "text does not overlap")
_COVERED = Topic("content is hidden or under an overlay", "nothing covers the content")
_EMPTY = Topic("the first screen is nearly empty", "a well-filled first screen")
_BLANK = Topic("long stretches of it are blank", "no long blank stretch")
_PARTIAL = Topic("one picture cannot show it", "one picture shows it whole")
_LINKS = Topic("few links into its site", "links into its site")


def _flagged(flag: Flag) -> Callable[[Page], float]:
    return lambda page: flag in page.record.flags


_INPUTS = (Category.TEXT_INPUT, Category.CHECKBOX, Category.RADIO, Category.SELECT)
_TOPICS: dict[Topic, list[tuple[str, int, Callable[[Page], float]]]] = {
    _TEXT: [
        ("content_length", 1, lambda p: p.length(p.content_texts)),
        ("prose_length", 1, lambda p: p.length(p.prose)),
        ("paragraphs", 1, lambda p: sum(p.lengths[e.id] > 30 for e in p.prose)),
        ("content_share", 1, lambda p: p.length(p.content_texts) / max(1, p.total_length)),
        ("text_blocks", 1, lambda p: len(p.prose)),
        ("content_texts", 1, lambda p: len(p.content_texts)),
    ],
    _PARTS: [
        ("content_elements", 1, lambda p: len(p.content)),
        ("content_height", 1, m.content_height),
        ("painted_parts", 1, m.painted_parts),
        ("headings", 1, lambda p: p.count(Category.HEADING)),
        ("pictures", 1, lambda p: p.count(Category.IMAGE, Category.VIDEO)),
        ("controls", 0, lambda p: p.count(Category.BUTTON, *_INPUTS)),
        ("filled_screens", 1, lambda p: p.ink.filled_screens),
        ("filled_share", 1, lambda p: p.ink.filled_share),
        ("picture_area", 1, lambda p: sum(p.pictures.shown)),
    ],
    _LINKS: [("internal_links", 1, lambda p: min(len(p.record.links), 10))],
    _ERROR: [
        ("error_words", -1, lambda p: m.says(words.ERROR, p)),
        ("error_words_alone", -1, lambda p: m.says_little_else(words.ERROR, p)),
        ("status_code_alone", -1, lambda p: m.says_little_else(words.STATUS_CODE, p)),
        ("status_code_size", -1, m.status_code_size),
    ],
    _NOTICE: [
        ("notice_words_alone", -1, lambda p: m.says_little_else(words.NOTICE, p)),
        ("junk_words_alone", -1, m.junk_words_alone),
        ("junk_words", -1, lambda p: sum(m.junk_word_places(p))),
    ],
    _GARBLED: [("garbled_share", -1, m.garbled_share)],
    _WALL: [("blocked_words_alone", -1, lambda p: m.says_little_else(words.BLOCKED, p))],
    _PARKED: [
        ("placeholder_words", -1, lambda p: m.says(words.PLACEHOLDER, p)),
        ("for_sale_words", -1, lambda p: m.says(words.FOR_SALE, p)),
        ("server_set_up_words", -1, m.server_set_up_words),
        ("placeholder_words_alone", -1, lambda p: m.says_little_else(words.PLACEHOLDER, p)),
    ],
    _SIGN_IN: [
        ("sign_in_words_alone", -1, lambda p: m.says_little_else(words.SIGN_IN, p)),
        (
            "password_alone",
            -1,
            lambda p: (
                any(e.attributes.get("type") == "password" for e in p.visible)
                * 20
                / (20 + len(p.content))
            ),
        ),
    ],
    _WAITING: [
        ("waiting_words_alone", -1, lambda p: m.says_little_else(words.WAITING, p)),
        ("load_unfinished", -1, _flagged(Flag.LOAD_UNFINISHED)),
    ],
    _STYLE: [
        ("idle_class_share", -1, style.idle_class_share),
        ("idle_layout_share", -1, style.idle_layout_share),
        ("unhidden_parts", -1, style.unhidden_parts),
        ("native_control_share", -1, style.native_control_share),
        ("bulleted_menu_share", -1, style.bulleted_menu_share),
        ("default_font_share", -1, style.default_font_share),
        ("default_link_share", -1, style.default_link_share),
        ("default_menu_link_share", -1, style.default_menu_link_share),
        ("stacked_share", -1, style.stacked_share),
        ("swollen_picture_area", -1, style.swollen_picture_area),
        ("text_looks", 1, style.text_looks),
        ("background_colours", 1, style.background_colours),
        ("flush_left_share", -1, lambda p: p.text_share(lambda e: e.lines[0][0] < 10 * p.scale)),
    ],
    _ASSETS: [
        ("broken_picture_share", -1, style.broken_picture_share),
        ("spelled_icon_share", -1, style.spelled_icon_share),
        ("failed_image_share", -1, style.failed_image_share),
        ("missing_picture_share", -1, lambda p: p.pictures.missing_share),
        ("missing_picture_area_share", -1, lambda p: p.pictures.missing_area_share),
        ("missing_picture_area", -1, lambda p: sum(p.pictures.missing)),
        ("images_pending", -1, _flagged(Flag.IMAGES_PENDING)),
    ],
    _OVERLAP: [
        ("overlapping_share", -1, lambda p: p.overlapping_share(p.record.screenshot.height)),
        ("overlapping_first_screen_share", -1, lambda p: p.overlapping_share(p.screen_height)),
    ],
    _COVERED: [
        ("overlay", -1, _flagged(Flag.OVERLAY)),
        ("veiled", -1, _flagged(Flag.VEILED)),
        ("modal", -1, layers.has_modal),
        ("backdrop_opacity", -1, layers.backdrop_opacity),
        ("dialog_share", -1, layers.dialog_share),
        ("covered_first_screen_share", -1, m.covered_first_screen_share),
        (
            "unseen_text_share",
            -1,
            lambda p: m.hidden_text_share(p, Hidden.INVISIBLE, Hidden.TRANSPARENT, Hidden.NO_INK),
        ),
    ],
    _EMPTY: [
        ("main_colour_share", -1, m.main_colour_share),
        ("busy_row_share", 1, lambda p: m.busy_share(p, 1)),
        ("busy_column_share", 1, lambda p: m.busy_share(p, 0)),
        ("edge_share", 1, m.edge_share),
    ],
    _BLANK: [
        ("blank", -1, _flagged(Flag.BLANK)),
        ("longest_blank", -1, lambda p: p.ink.longest_blank),
        ("blank_share", -1, lambda p: p.ink.blank_share),
    ],
    _PARTIAL: [
        ("pinned", -1, _flagged(Flag.PINNED)),
        ("virtual_list", -1, _flagged(Flag.VIRTUAL_LIST)),
    ],
}
FEATURES = {
    name: Feature(name, topic, direction, measure)
    for topic, features in _TOPICS.items()
    for name, direction, measure in features
}
FEATURE_NAMES = tuple(FEATURES)
_KINDS_OF_JUNK = (
    "error_words_alone",
    "status_code_alone",
    "blocked_words_alone",
    "placeholder_words_alone",
    "for_sale_words",
)


def topic_of(name: str, features: Mapping[str, float]) -> Topic:
    """A feature's topic for one page. Generic junk words take the specific kind's, if any."""
    topic = FEATURES[name].topic
    if topic is not _NOTICE:
        return topic
    kind = max(_KINDS_OF_JUNK, key=features.__getitem__)
    return FEATURES[kind].topic if features[kind] else topic


def extract_features(capture: Capture) -> dict[str, float]:
    top, overview = capture.first_screen, capture.overview
    if not (top and overview):
        whole = decode_image(capture.screenshot)
        top, overview = top or whole, overview or overview_of(whole)
    page = Page(capture.record, top, overview)
    return {name: round(float(feature.measure(page)), 4) for name, feature in FEATURES.items()}
