"""The network, and the file that it is kept in."""

import pickle
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from detector.backbone import create_backbone
from detector.errors import DetectorError

CHECKPOINT = "detector.pt"
FORMAT = 1
ZOOM = 0.75
"""Input pixels to a CSS pixel. Text could be found at half the size, but icons could not."""
STRIDE = 2
_CHANNELS = 48
_RARE = -3.0


def _block(inputs: int, kernel: int = 3, dilation: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, _CHANNELS, kernel, 1, dilation * (kernel // 2), dilation, bias=False),
        nn.BatchNorm2d(_CHANNELS),
        nn.ReLU(inplace=True),
    )


class Network(nn.Module):
    """Gives, for each class, a map of the logits of its cores."""

    def __init__(self, names: list[str], backbone: str, weights: str | None = None) -> None:
        super().__init__()
        self.names = names
        self.backbone_name = backbone
        self.backbone = create_backbone(backbone, weights)
        self.sides = nn.ModuleList(_block(n, 1) for n in self.backbone.feature_info.channels())
        self.context = nn.ModuleList(_block(_CHANNELS, 3, dilation) for dilation in (2, 4))
        self.merges = nn.ModuleList(_block(_CHANNELS) for _ in range(2))
        self.head = nn.Conv2d(_CHANNELS, len(names) * 4, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, _RARE)

    def forward(self, pixels: Tensor) -> Tensor:
        levels = self.backbone((pixels.float() / 255 - 0.45) / 0.225)
        *finer, merged = (side(level) for side, level in zip(self.sides, levels, strict=True))
        for block in self.context:
            merged = merged + block(merged)
        for merge, level in zip(self.merges, reversed(finer), strict=True):
            merged = merge(level + functional.interpolate(merged, level.shape[2:]))
        return functional.pixel_shuffle(self.head(merged), 2)

    def placed(self, device: str | None) -> Self:
        """On that device, or by default on a GPU if there is one."""
        try:
            self.to(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
        except (RuntimeError, AssertionError) as error:
            raise DetectorError(f"Cannot use the device {device}: {error}") from None
        return self.to(memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    @property
    def device(self) -> torch.device:
        return self.head.weight.device


def as_batch(images: list[Image.Image], device: torch.device) -> Tensor:
    return (
        torch.from_numpy(np.stack([np.asarray(image) for image in images]))
        .to(device)
        .permute(0, 3, 1, 2)
    )


def save(folder: Path, network: Network, **training: object) -> None:
    about = {"format": FORMAT, "names": network.names, "backbone": network.backbone_name}
    torch.save(about | {"weights": network.state_dict()} | training, folder / "unfinished.pt")
    (folder / "unfinished.pt").replace(folder / CHECKPOINT)


def load(folder: Path) -> tuple[Network, dict[str, Any]]:
    """The network, and all that was saved with it."""
    try:
        saved = torch.load(folder / CHECKPOINT, "cpu", weights_only=True)
    except (OSError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
        raise DetectorError(f"{folder} holds no whole {CHECKPOINT}. Train one first.") from error
    if saved["format"] > FORMAT:
        raise DetectorError(f"The model has format {saved['format']}. Upgrade Pagetruth.")
    network = Network(saved["names"], saved["backbone"])
    network.load_state_dict(saved["weights"])
    return network, saved
