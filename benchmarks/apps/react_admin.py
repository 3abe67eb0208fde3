"""A poster shop's back office in react-admin: one page, hash routes, and no server but for files.

The widgets and the data are react-admin's own. `shop/` arranges them into screens.
"""

import shutil

from benchmarks.apps.base import HERE, USER, App, StorageState, npm_install, run

_PACKAGES = [
    "react-admin@5.15.7",
    "ra-core@5.15.7",
    "ra-ui-materialui@5.15.7",
    "ra-data-fakerest@5.15.5",
    "data-generator-retail@5.15.4",
    "@faker-js/faker@10.6.0",
    "react@19.3.1",
    "react-dom@19.3.1",
    "react-router-dom@7.18.8",
    "@mui/material@9.6.0",
    "@mui/icons-material@9.6.0",
    "esbuild@0.28.2",
]
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Poster Shop</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<body style="margin:0"><div id="root"></div><script src="app.js"></script></body></html>"""


class ReactAdmin(App):
    name = "react-admin"
    start = "/#/"

    def install(self) -> None:
        npm_install(self.programs, _PACKAGES)

    def fill(self) -> None:
        shop = shutil.copytree(HERE / "shop", self.programs / "shop", dirs_exist_ok=True)
        esbuild = [str(self.programs / "node_modules/.bin/esbuild"), "--bundle"]
        run([*esbuild, "data.js", "--platform=node", "--outfile=data.cjs"], cwd=shop)
        (shop / "data.json").write_text(run(["node", "data.cjs"], cwd=shop))
        output = f"--outfile={self.data / 'app.js'}"
        run([*esbuild, "app.jsx", "--minify", "--jsx=automatic", output], cwd=shop)
        (self.data / "index.html").write_text(_PAGE)

    def sign_in(self, origin: str) -> StorageState:
        storage = [{"name": "username", "value": USER}]
        return {"cookies": [], "origins": [{"origin": origin, "localStorage": storage}]}
