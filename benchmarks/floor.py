"""The floor: each page is loaded and photographed, and nothing else. `speed` runs this."""

import argparse
import asyncio
from pathlib import Path

from benchmarks.plain_walk import file_stem
from benchmarks.tabs import for_each_page
from benchmarks.workload import Workload
from crawler.run.tuning import tune_process
from pagetruth.browser.machine import own_cores
from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.target import Clip
from pagetruth.net.blocklist import BlockList

_LOAD_SECONDS = 10
_MAX_HEIGHT = 8000


async def photograph(workload: Workload, folder: Path) -> None:
    rules = BlockList()

    async def work(tab: Tab, url: str) -> None:
        await tab.block(rules)
        await tab.navigate(url)
        await tab.loading.reach("load", _LOAD_SECONDS)
        size = (await tab.cdp.send("Page.getLayoutMetrics"))["cssContentSize"]
        height = min(max(size["height"], tab.viewport.height), _MAX_HEIGHT)
        file = await tab.screenshot(
            Clip(x=0, y=0, width=tab.viewport.width, height=height, scale=1)
        )
        await asyncio.to_thread((folder / f"{file_stem(url)}.png").write_bytes, file)

    await for_each_page(workload, work, own_cores() * 2 + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("store", type=Path)
    parser.add_argument("archive", nargs="?")
    args = parser.parse_args()
    (folder := args.store / "data" / "floor").mkdir(parents=True)
    tune_process()
    asyncio.run(photograph(Workload(args.csv.read_text().split()[1:], args.archive), folder))


if __name__ == "__main__":
    main()
