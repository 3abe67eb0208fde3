"""Saving and loading models, and the two that ship with the package."""

import pickle
from pathlib import Path
from typing import Any

import torch

from pagetruth.detector.errors import DetectorError
from pagetruth.detector.network import ZOOM, Network

CHECKPOINT = "detector.pt"
FORMAT = 3
SHIPPED = Path(__file__).with_name("models")


def save(folder: Path, network: Network, **training: object) -> None:
    torch.save(
        _about(network) | {"weights": network.state_dict()} | training, folder / "unfinished.pt"
    )
    (folder / "unfinished.pt").replace(folder / CHECKPOINT)


def pack(network: Network, folder: Path) -> None:
    """Saves only what predicting needs, with the convolutions in half precision."""
    weights = {name: w.half() if w.ndim == 4 else w for name, w in network.state_dict().items()}
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(_about(network) | {"weights": weights}, folder / CHECKPOINT)


def _about(network: Network) -> dict[str, object]:
    return {
        "format": FORMAT,
        "names": network.names,
        "backbone": network.backbone_name,
        "shared": network.shared,
        "least_sides": network.least_sides,
        "zoom": network.zoom,
        "reads_ink": network.reads_ink,
    }


def folder_of(model: Path) -> Path:
    """A shipped model's, if `model` is its name and not a trained model's folder."""
    is_shipped = len(model.parts) == 1 and (SHIPPED / model / CHECKPOINT).exists()
    return SHIPPED / model if is_shipped and not (model / CHECKPOINT).exists() else model


def load(folder: Path) -> tuple[Network, dict[str, Any]]:
    """The network, and all that was saved with it."""
    try:
        saved = torch.load(folder / CHECKPOINT, "cpu", weights_only=True)
    except (OSError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
        raise DetectorError(
            f"{folder} holds no whole {CHECKPOINT}. Train one, or name `sketch` or `screenshot`."
        ) from error
    if saved["format"] > FORMAT:
        raise DetectorError(f"The model has format {saved['format']}. Upgrade Pagetruth.")
    network = Network(saved["names"], saved["backbone"], shared=saved.get("shared"))
    network.least_sides = saved.get("least_sides", network.least_sides)
    network.zoom, network.reads_ink = saved.get("zoom", ZOOM), saved.get("reads_ink", False)
    network.load_state_dict(saved["weights"])
    return network, saved
