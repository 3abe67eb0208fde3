"""Renew the shipped lists: python -m pagetruth.net.blocklist easylist.txt easyprivacy.txt"""

import gzip
import re
import sys
from pathlib import Path

from pagetruth.net.blocklist import SHIPPED

_CREDIT = """! The network rules for third parties, from {name} by the EasyList authors (https://easylist.to/).
! Licence: CC BY-SA 3.0 or later (https://creativecommons.org/licenses/by-sa/3.0/)
"""
_NOT_USED = re.compile(r"^[!\[]|#[@?$%]*#|[$,](popup|~third-party|generichide)(,|$)")


def main() -> None:
    if len(sys.argv) != len(SHIPPED) + 1:
        sys.exit(__doc__)
    for source, name in zip(map(Path, sys.argv[1:]), SHIPPED, strict=True):
        lines = source.read_text(encoding="utf-8").splitlines()
        rules = "\n".join(line for line in lines if line and not _NOT_USED.search(line))
        content = (_CREDIT.format(name=source.name) + rules + "\n").encode()
        Path(__file__).with_name(name).write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
