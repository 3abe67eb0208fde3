"""Train an element detector on a COCO export, evaluate it, or run it on an image."""

import argparse
import json
import math
import sys
from pathlib import Path

from pagetruth.detector.errors import DetectorError

_NEEDED = {"pycocotools", "scipy", "timm", "torch", "torchvision"}
_MODELS = "sketch, screenshot, or the folder of a model that you trained"


def _train(options: argparse.Namespace) -> None:
    from pagetruth.detector.training import TrainingOptions, train

    options.weights = None if options.weights == "none" else options.weights
    given = {name: getattr(options, name) for name in TrainingOptions.__dataclass_fields__}
    train(options.export, options.model, TrainingOptions(**given))


def _evaluate(options: argparse.Namespace) -> None:
    from pagetruth.detector.checkpoints import folder_of, load
    from pagetruth.detector.coco import read_split
    from pagetruth.detector.evaluation import evaluate

    split, output = (
        read_split(options.export, options.split),
        options.output or options.model / options.split,
    )
    metrics = evaluate(
        load(folder_of(options.model))[0].placed(options.device), split, output, options.pictures
    )
    print(f"{metrics['images']:,} images of {metrics['sites']:,} sites")
    print(f"{'Class':<14} {'Boxes':>8} {'AP50':>6} {'AP':>6}")
    for name, own in metrics["classes"].items():
        print(f"{name:<14} {own['boxes']:>8,} {own['ap50']:>6.3f} {own['ap']:>6.3f}")
    print(f"Wrote metrics.json and the pictures to {output}")


def _predict(options: argparse.Namespace) -> None:
    from pagetruth.detector.checkpoints import folder_of, load
    from pagetruth.detector.orientation import turned_back, upright
    from pagetruth.detector.page import Found, page_of
    from pagetruth.detector.photos import read_input
    from pagetruth.detector.prediction import LEAST_SCORE, best_of, detect, draw

    network = load(folder_of(options.model))[0].placed(options.device)
    given, names = read_input(options.image, options.scale, network.names), network.names
    if network.reads_ink and not options.scale:
        turn, found = upright(network, given.image)
    else:
        turn, found = 0, best_of(detect(network, given.image, given.scale))
    least = LEAST_SCORE if options.least_score is None else options.least_score
    kept = [detection for detection in found if detection.score >= least]
    elements = [
        {
            "class": names[kind],
            "box": given.in_original(turned_back(box, turn, given.image.size)),
            "score": score,
        }
        for kind, box, score in kept
    ]
    stem = options.output / f"{options.image.stem}.detected"
    options.output.mkdir(parents=True, exist_ok=True)
    content = {"width": given.size[0], "height": given.size[1], "turn": turn, "elements": elements}
    Path(f"{stem}.json").write_text(json.dumps(content))
    image = given.image.rotate(turn, expand=True)
    draw(image, [d[:2] for d in kept], names, "Prediction:").save(f"{stem}.png")
    print(f"Found {len(kept):,} elements. Wrote {stem}.json and {stem}.png")
    if options.html:
        page = page_of([Found(names[d.kind], *d[1:]) for d in kept], options.image.stem)
        Path(f"{stem}.html").write_text(page, encoding="utf-8", errors="replace")
        print(f"Wrote the page {stem}.html")


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    return int(positive(str(int(text))))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("pagetruth-detector", description=__doc__)
    commands = parser.add_subparsers(required=True)

    train = commands.add_parser("train", help="train, or go on from the model's checkpoint")
    train.add_argument("export", type=Path)
    train.add_argument("model", type=Path, help="a folder")
    train.add_argument("--minutes", type=positive, default=30, help="the budget (30)")
    train.add_argument("--steps", type=count, help="a budget in steps, for a run that repeats")
    train.add_argument("--batch", type=count, help="4 on a CPU and 32 on a GPU")
    train.add_argument("--backbone", help="a convolutional timm model (mobilenetv4_conv_small)")
    train.add_argument("--weights", default="hub", help="the backbone's: hub, a file, or none")
    train.add_argument("--seed", type=int, default=0)

    evaluate = commands.add_parser("evaluate", help="give COCO AP, and pictures beside the truth")
    evaluate.add_argument("export", type=Path)
    evaluate.add_argument("model", type=Path, help=_MODELS)
    evaluate.add_argument("--split", choices=["train", "val", "test"], default="test")
    evaluate.add_argument("--pictures", type=count, default=12)
    evaluate.add_argument("-o", "--output", type=Path, help="by default MODEL/SPLIT")

    predict = commands.add_parser("predict", help="give JSON and a picture for an image")
    predict.add_argument("image", type=Path, help="a screenshot or a photograph")
    predict.add_argument("model", type=Path, help=_MODELS)
    predict.add_argument("--scale", type=positive, help="2 for a high-density screen")
    predict.add_argument("--html", action="store_true", help="also write a page of the detections")
    predict.add_argument("--least-score", type=float, help="0.35")
    predict.add_argument("-o", "--output", type=Path, default=Path(), help="a folder")

    for command, action in [(train, _train), (evaluate, _evaluate), (predict, _predict)]:
        command.add_argument("--device", help="cpu, cuda or mps; by default a GPU if there is one")
        command.set_defaults(action=action)
    return parser


def main() -> None:
    options = _parser().parse_args()
    try:
        options.action(options)
    except ModuleNotFoundError as error:
        if error.name not in _NEEDED:
            raise
        sys.exit(f"Error: the detector needs {error.name}: pip install '.[detector]'")
    except (DetectorError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        print("Interrupted. Training goes on from its last checkpoint.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
