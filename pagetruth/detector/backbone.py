"""The pretrained backbone, from timm."""

import sys
from typing import Any

import torch

from pagetruth.detector.errors import DetectorError

STRIDES = (4, 8, 16)
_NMS = "(Tensor boxes, Tensor scores, float threshold) -> Tensor"


def create_backbone(name: str, weights: str | None, prunes: bool) -> Any:
    """A backbone with a feature map for each of STRIDES. `weights` is `hub`, a file or None."""
    _import_torchvision()
    import timm

    source: dict[str, Any] = (
        {} if weights in {None, "hub"} else {"pretrained_cfg_overlay": {"file": weights}}
    )
    try:
        whole: Any = timm.create_model(name, features_only=True)
        reductions = whole.feature_info.reduction()
        levels = [reductions.index(stride) for stride in STRIDES]
        if prunes and hasattr(whole, "blocks"):  # such a model would run its unused stages too
            source["feature_cls"] = "getter"
        return timm.create_model(
            name, pretrained=weights is not None, features_only=True, out_indices=levels, **source
        )
    except Exception as error:  # timm and the hub's client raise many kinds
        cause = (str(error).splitlines() or [repr(error)])[0]
        raise DetectorError(
            f"Cannot load the backbone {name}: {cause}. Without the model hub, give --weights."
        ) from error


def _import_torchvision() -> None:
    """Import torchvision for timm. PyPI's build cannot load its operators with CPU-only torch.

    None of them is used here, so it is enough to declare the two that the import looks for.
    """
    try:
        __import__("torchvision")
    except RuntimeError:
        for name in [name for name in sys.modules if name.partition(".")[0] == "torchvision"]:
            del sys.modules[name]
        for operator in ("nms", "qnms"):
            torch.library.define(f"torchvision::{operator}", _NMS)
        __import__("torchvision")
