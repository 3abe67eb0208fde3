"""The pages of `pages/`, whose targets are checked against the screenshot."""

from pathlib import Path

PAGES = {path.stem: path.read_text() for path in Path(__file__).with_name("pages").glob("*.html")}
START = """<!doctype html><style>body, p { margin:0 }
section { position:relative; float:left; width:190px; height:130px; margin:0 20px 20px 0 }
section + div { clear:both }</style>"""
