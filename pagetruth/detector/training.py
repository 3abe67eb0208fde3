"""Training within a budget of time or steps, with checkpoints."""

import itertools
import math
import os
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from pagetruth.detector.checkpoints import CHECKPOINT, load, save
from pagetruth.detector.coco import read_split
from pagetruth.detector.crops import Crops
from pagetruth.detector.errors import DetectorError
from pagetruth.detector.network import Network
from pagetruth.detector.optimizer import Muon
from pagetruth.detector.photos import are_drawn
from pagetruth.detector.progress import Progress
from pagetruth.detector.sharing import least_sides, shared_classes

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
_CHECKPOINT_SECONDS = 60
_RATES = (1.5e-3, 3e-3)
"""The learning rates of the backbone and of the rest."""
_WARM_UP = 0.03
_ZOOM_OF_DRAWINGS = 0.42
"""Handwriting is large, and a crop then holds most of the sheet."""


@dataclass(frozen=True)
class TrainingOptions:
    minutes: float
    steps: int | None
    """If given, it is the budget in place of `minutes`."""
    batch: int | None
    backbone: str | None
    """None uses the checkpoint's backbone, or else BACKBONE."""
    weights: str | None
    seed: int
    device: str | None


def train(export: Path, folder: Path, recipe: TrainingOptions) -> None:
    """Train, resuming from the folder's checkpoint if it has one."""
    split = read_split(export, "train")
    torch.manual_seed(recipe.seed)
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / CHECKPOINT).exists():
        network, saved = load(folder)
        if network.names != split.names or recipe.backbone not in {None, network.backbone_name}:
            raise DetectorError(f"{folder} holds a model of other classes or another backbone.")
    else:
        backbone, saved = recipe.backbone or BACKBONE, {}
        network = Network(split.names, backbone, recipe.weights, shared_classes(split))
        if are_drawn(split.names):
            network.zoom, network.reads_ink = _ZOOM_OF_DRAWINGS, True
    network.least_sides = least_sides(split)
    network.placed(recipe.device).train()
    optimizers = _optimizers(network)
    for optimizer, state in zip(optimizers, saved.get("optimizers", []), strict=False):
        optimizer.load_state_dict(state)
    step, started = saved.get("step", 0), time.monotonic() - saved.get("seconds", 0)

    def spent() -> float:
        seconds = time.monotonic() - started
        return float(step / recipe.steps if recipe.steps else seconds / (recipe.minutes * 60))

    def checkpoint() -> float:
        states = [optimizer.state_dict() for optimizer in optimizers]
        save(folder, network, optimizers=states, step=step, seconds=time.monotonic() - started)
        return time.monotonic()

    is_cpu = network.device.type == "cpu"
    batch, saved_at = recipe.batch or (4 if is_cpu else 32), time.monotonic()
    batches = DataLoader(
        Crops(split, recipe.seed, network),
        batch,
        sampler=itertools.count(step * batch),
        num_workers=0 if is_cpu else min(8, os.cpu_count() or 1),
    )
    print(f"Training on {len(split.pictures):,} images, on {network.device}, from step {step:,}")
    with Progress("Training") as progress:
        for tensors in batches:
            if (share := spent()) >= 1:
                break
            rise, fall = min(1, share / _WARM_UP + 0.05), (1 + math.cos(math.pi * share)) / 2
            pixels, *truth = (tensor.to(network.device) for tensor in tensors)
            with network.fast():
                logits = network(pixels.permute(0, 3, 1, 2))
            loss = _loss(network, logits.float(), truth)
            network.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            for optimizer in optimizers:
                for group, rate in zip(optimizer.param_groups, _RATES, strict=True):
                    group["lr"] = rate * rise * fall
                optimizer.step()
            step += 1
            progress.show(spent(), f"step {step:,}, loss {loss.item():.3f}")
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                saved_at = checkpoint()
    checkpoint()
    minutes = (time.monotonic() - started) / 60
    print(f"Saved {folder / CHECKPOINT}: {step:,} steps in {minutes:.1f} minutes")


def _optimizers(network: Network) -> list[torch.optim.Optimizer]:
    def groups(for_muon: bool) -> list[dict[str, list[Tensor]]]:
        found: list[list[Tensor]] = [[], []]
        for name, weight in network.named_parameters():
            is_inner = weight.ndim == 4 and weight.shape[1] > 3 and not name.startswith("head.")
            if is_inner == for_muon:
                found[not name.startswith("backbone.")].append(weight)
        return [{"params": weights} for weights in found]

    return [Muon(groups(True)), torch.optim.AdamW(groups(False), weight_decay=0, fused=True)]


def _loss(network: Network, logits: Tensor, truth: list[Tensor]) -> Tensor:
    alone, shared = network.alone, network.shared
    loss = (
        _loss_of_cores(logits[:, alone].contiguous(), *truth[:2]) if alone else logits.new_zeros(())
    )
    if not shared:
        return loss
    cores, weights, kinds, kind_weights = truth[2:]
    loss = loss + _loss_of_cores(network.shared_cores(logits), cores, weights)
    is_core = kind_weights > 0
    votes, counts = logits.permute(0, 2, 3, 1)[is_core][:, shared], kind_weights[is_core]
    errors = functional.cross_entropy(votes, kinds[is_core], reduction="none")
    return loss + (errors * counts).sum() / counts.sum().clamp(min=1e-6)


def _loss_of_cores(logits: Tensor, cores: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy, and the Dice loss of each class, so that rare ones count.

    Dice over the batch penalises false positives in empty crops. Dice over each crop keeps
    one photograph from outweighing the icons of all the others.
    """
    entropy = functional.binary_cross_entropy_with_logits(logits, cores, weights)
    probs, cells = logits.sigmoid(), (2, 3)
    shared = (weights * probs * cores).sum(cells)
    total = (weights * (probs.square() + cores.square())).sum(cells)
    wanted = (weights * cores).sum(cells)
    dice = _dice(shared, total, wanted) + _dice(shared.sum(0), total.sum(0), wanted.sum(0))
    return entropy * math.sqrt(2 * cores.shape[1]) + dice / 2


def _dice(shared: Tensor, total: Tensor, wanted: Tensor) -> Tensor:
    is_present = wanted > 0
    return ((1 - 2 * shared / (total + 1)) * is_present).sum() / is_present.sum().clamp(min=1)
