"""The app's display text for reasons, flags, doubts and profiles."""

from pagetruth.records.labels import Doubt, Flag, Hidden
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Profile
from pagetruth.records.rows import Unfit

UNFIT_NAMES = {
    Unfit.ERROR: "Error page",
    Unfit.BLOCKED: "Bot wall or block",
    Unfit.LOGIN_WALL: "Login wall",
    Unfit.PLACEHOLDER: "Parked or default",
    Unfit.BLANK: "Blank or loading",
    Unfit.UNSTYLED: "Unstyled, no assets",
    Unfit.OVERLAP: "Boxes overlap",
    Unfit.OVERLAY: "Under an overlay",
    Unfit.TOO_LITTLE: "Too little information",
    Unfit.OTHER: "Other",
}
REASONS = {
    Reason.DNS_ERROR: "The name does not resolve",
    Reason.CONNECTION_ERROR: "The connection was refused, reset or not answered",
    Reason.ADDRESS_BLOCKED: "The address is not public, and not in ALLOWED_NETWORKS",
    Reason.TLS_ERROR: "The certificate or the handshake is bad",
    Reason.HTTP_ERROR: "The server answered with an error",
    Reason.NOT_HTML: "It is a download, or not HTML",
    Reason.TOO_MANY_REDIRECTS: "It redirects too often",
    Reason.TIMEOUT: "It did not load in time",
    Reason.TOO_LARGE: "It is over a limit of size",
    Reason.BROWSER_CRASH: "The browser crashed on it",
    Reason.CAPTURE_ERROR: "Something went wrong while it was captured",
    Reason.ROBOTS_UNAVAILABLE: "Its robots.txt or tdmrep.json could not be read",
    Reason.COMPONENT_ERROR: "One of your own components failed on it",
    Reason.DAMAGED: "Its files or its archive are damaged",
    Reason.NOT_ARCHIVED: "The archive does not have it",
    Reason.SIGNED_OUT: "It asks for a sign-in, though the login works elsewhere",
    Reason.ROBOTS_DISALLOWED: "robots.txt forbids it",
    Reason.OPTED_OUT: "It refuses use for training",
    Reason.FORGOTTEN: "Its domain is kept out",
    Reason.LEFT_SITE: "The link redirects to another site",
    Reason.DUPLICATE: "The link redirects to a known page",
    Reason.OUT_OF_SCOPE: "The link is out of scope",
    Reason.ACTION_LINK: "The link would change something, or sign out",
    Reason.DROPPED: "One of your own components dropped it",
}
FLAGS = {
    Flag.LOAD_UNFINISHED: "Never finished loading",
    Flag.NETWORK_BUSY: "The network never went quiet",
    Flag.IMAGES_PENDING: "Pictures had not arrived",
    Flag.FONTS_PENDING: "Fonts had not arrived",
    Flag.OVERLAY: "A layer lies over the text",
    Flag.DRIFT: "Moved while it was captured",
    Flag.CUT: "Cut at the height limit",
    Flag.BLANK: "Blank, or has an empty stretch",
    Flag.VEILED: "Mostly transparent or under a loader",
    Flag.PINNED: "Changes in place as one scrolls",
    Flag.VIRTUAL_LIST: "Drops rows that leave the screen",
    Flag.STATES_UNFINISHED: "Its states ended early",
    Flag.INCOMPLETE: "Lacks styles, pictures or scripts that failed to load",
    Flag.MISSING_GLYPHS: "Has text that no font could draw",
}
HIDDEN = {
    Hidden.NOT_RENDERED: "Not displayed at all",
    Hidden.INVISIBLE: "Set to be invisible",
    Hidden.TRANSPARENT: "Fully transparent",
    Hidden.BACK_FACE: "Turned away from the viewer",
    Hidden.EMPTY: "Has no size",
    Hidden.OFF_PAGE: "Lies outside the page",
    Hidden.BEYOND_CUT: "Lies below the height limit",
    Hidden.CLIPPED: "Cut off by a box around it",
    Hidden.COVERED: "Covered by something else",
    Hidden.NO_INK: "In view, but paints nothing",
}
DOUBTS = {
    Doubt.MAYBE_COVERED: "It may be covered",
    Doubt.DISTORTED: "It is tilted or masked",
    Doubt.BLURRED: "It is blurred",
    Doubt.FAINT: "It is very faint",
    Doubt.NOT_LOADED: "It did not load",
    Doubt.FALLBACK_FONT: "Its font did not load",
    Doubt.MISSING_GLYPHS: "No font could draw some of its characters",
    Doubt.REDACTED: "It held a secret, which is covered",
}


def profile_of(profile: Profile | None) -> str:
    """With its id, since two accounts or two sets of header values differ in nothing else."""
    own = profile or Profile()
    parts = [
        own.login and "signed in",
        own.locale,
        own.timezone,
        own.color_scheme,
        own.headers and f"with {', '.join(own.headers)}",
        own.user_agent and f"as {own.user_agent}",
        own.from_archive and "from an archive",
    ]
    name = f"Profile {own.id}" if own.id else "Default profile"
    return " · ".join([name, *(part for part in parts if part)])
