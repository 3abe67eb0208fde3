"""A machine with few fonts."""

from pathlib import Path


def font_file(name):
    return next(Path("/usr/share/fonts").rglob(name))


def only_fonts(folder, *names):
    """The value for FONTCONFIG_FILE."""
    (fonts := folder / "fonts").mkdir()
    for name in names:
        (fonts / name).symlink_to(font_file(name))
    config = folder / "fonts.conf"
    config.write_text(f"<fontconfig><dir>{fonts}</dir><cachedir>{folder}/c</cachedir></fontconfig>")
    return str(config)
