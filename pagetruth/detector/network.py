"""The network."""

from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from pagetruth.detector.backbone import create_backbone
from pagetruth.detector.errors import DetectorError

ZOOM = 0.75
"""For screenshots. Text is still found at half size, but icons are not."""
STRIDE = 2
_CHANNELS, _DEEP_CHANNELS = 48, 80
_INITIAL_BIAS = -3.0


def _block(
    inputs: int,
    kernel: int | tuple[int, int] = 3,
    dilation: int = 1,
    outputs: int = _CHANNELS,
    stride: int = 1,
) -> nn.Module:
    down, across = (kernel, kernel) if isinstance(kernel, int) else kernel
    padding = (dilation * (down // 2), dilation * (across // 2))
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _StripContext(nn.Module):
    """Strip convolutions along rows and columns, wide enough to see a whole table or list."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.down = _block(inputs, outputs=_DEEP_CHANNELS, stride=2)
        self.strips = nn.ModuleList(
            _block(_DEEP_CHANNELS, kernel, dilation, _DEEP_CHANNELS)
            for kernel, dilation in [((1, 5), 1), ((5, 1), 1), ((1, 5), 2), ((3, 3), 1)]
        )
        self.up = _block(_DEEP_CHANNELS, 1)

    def forward(self, level: Tensor) -> Tensor:
        deep = self.down(level)
        for strip in self.strips:
            deep = deep + strip(deep)
        return functional.interpolate(self.up(deep), level.shape[2:], mode="bilinear")


class Network(nn.Module):
    """Outputs a map of core logits for each class, with one cell per `stride` pixels.

    The classes in `shared` have their cores on one map at STRIDE, folded into four extra channels,
    and their own maps classify those cores. `shared=None` builds the network of format 1.
    """

    def __init__(
        self,
        names: list[str],
        backbone: str,
        weights: str | None = None,
        shared: list[int] | None = None,
    ) -> None:
        super().__init__()
        self.names = names
        self.shared = shared
        self.zoom = ZOOM
        """Input pixels per CSS pixel."""
        self.reads_ink = False
        """Whether it is given only the ink of a drawing, without the paper and the light."""
        self.least_sides = [(1.0, 1.0)] * len(names)
        """Per class, a low quantile of its boxes' width and height, in CSS pixels."""
        self.backbone_name = backbone
        self.backbone = create_backbone(backbone, weights, prunes=shared is not None)
        widths = self.backbone.feature_info.channels()
        self.sides = nn.ModuleList(_block(width, 1) for width in widths)
        self.layout = None if shared is None else _StripContext(widths[-1])
        self.context = nn.ModuleList(_block(_CHANNELS, 3, dilation) for dilation in (2, 4))
        self.merges = nn.ModuleList(_block(_CHANNELS) for _ in range(2))
        self.stride = STRIDE if shared is None else 2 * STRIDE
        self.head = nn.Conv2d(_CHANNELS, len(names) * 4 if shared is None else len(names) + 4, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, _INITIAL_BIAS)

    def forward(self, pixels: Tensor) -> Tensor:
        levels = self.backbone((pixels.float() / 255 - 0.45) / 0.225)
        *finer, merged = (side(level) for side, level in zip(self.sides, levels, strict=True))
        if self.layout:
            merged = merged + self.layout(levels[-1])
        for block in self.context:
            merged = merged + block(merged)
        for merge, level in zip(self.merges, reversed(finer), strict=True):
            merged = merge(level + functional.interpolate(merged, level.shape[2:]))
        logits: Tensor = self.head(merged)
        return functional.pixel_shuffle(logits, 2) if self.shared is None else logits

    def fast(self) -> torch.autocast:
        """Computes in bfloat16 where the hardware has it. Emulated, it is slower than float32."""
        if self.device.type == "cuda":
            has_it = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            has_it = self.device.type == "cpu" and bool(
                torch.cpu.get_capabilities().get("avx512_bf16")
            )
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_it)

    def shared_cores(self, logits: Tensor) -> Tensor:
        return functional.pixel_shuffle(logits[:, -4:], 2)

    @property
    def alone(self) -> list[int]:
        """The classes that have their own map of cores."""
        return [kind for kind in range(len(self.names)) if kind not in (self.shared or [])]

    def placed(self, device: str | None) -> Self:
        """Move to the device, or by default to a GPU if there is one."""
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
