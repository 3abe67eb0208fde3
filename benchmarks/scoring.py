"""The CPU time to score the captures of a store, not counting decoding their screenshots."""

import argparse
import dataclasses
import itertools
import time
from pathlib import Path

import numpy as np

from classifier.model import Model
from pagetruth.store.captures import decode_image, load_capture, overview_of
from pagetruth.store.files import FolderStore


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    store, model, times = FolderStore(parser.parse_args().store), Model.shipped(), []
    for key in itertools.islice((k for k in store.keys("data/") if k.endswith(".json")), 200):
        capture = load_capture(store, key)
        image = decode_image(capture.screenshot)
        started = time.thread_time()
        model.score(dataclasses.replace(capture, first_screen=image, overview=overview_of(image)))
        times.append((time.thread_time() - started) * 1000)
    median, slow = np.percentile(times, [50, 90])
    print(f"{len(times)} captures: median {median:.1f} ms, nine in ten within {slow:.1f} ms")


if __name__ == "__main__":
    main()
