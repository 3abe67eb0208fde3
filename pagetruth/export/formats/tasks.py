"""Trajectories: a row for each next action in a model's form, and each whole in `tasks.jsonl`."""

from pathlib import Path

import msgspec
from PIL import Image

from pagetruth.export.chat.forms import Move
from pagetruth.export.chat.presets import Notation
from pagetruth.export.chat.rows import Row
from pagetruth.export.chat.strips import draw_strips
from pagetruth.export.contact_sheet import Preview
from pagetruth.export.formats.base import SPLIT_LISTS, image_path
from pagetruth.export.formats.cards import tasks_card
from pagetruth.export.formats.conversations import ConversationWriter
from pagetruth.export.options import Options
from pagetruth.export.output import Output
from pagetruth.export.report import Summary
from pagetruth.export.samples import Sample
from pagetruth.export.trajectories import Task
from pagetruth.records.geometry import centre, holds
from pagetruth.records.trajectories import StepAction
from pagetruth.store.captures import encode_pixels
from pagetruth.store.files import FileStore

_SHOWN = 4
"""The trajectories on the contact sheet."""


class TaskWriter(ConversationWriter):
    own_lists = (*SPLIT_LISTS, "tasks.jsonl")

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        self._form = self._preset.agent_form or self._preset.form

    def has_labels(self, sample: Sample) -> bool:
        return True

    def add(self, sample: Sample) -> str:
        """`tasks.jsonl` shows the screen as it was captured, whatever size the model needs."""
        if (name := self._model_image(sample)) != image_path(sample):
            size = self._notation_of(sample).image
            resized = Image.fromarray(sample.pixels()).resize(size, Image.Resampling.BICUBIC)
            self.path(name).write_bytes(encode_pixels(resized, sample.ending))
        return self.save_image(sample)

    def add_task(self, task: Task) -> None:
        """Its screens are added separately, as trajectories share them."""
        steps, split = task.trajectory.steps, task.screens[0].source.split
        earlier: list[Move] = []
        for number, screen in enumerate(task.screens[: len(steps)]):
            move = self._notation_of(screen).move(self._aimed(task, number), task.viewport.scale)
            if task.is_step_masked(number):
                self._counts["masked steps"] += 1
            else:
                self._add_row(task, earlier, move)
            earlier.append(move)
        self._add_row(task, earlier, Move("done", []))
        self.write("tasks.jsonl", line := msgspec.to_builtins(_neutral(task)))
        self._counts.update([f"trajectories {split}", f"kind {task.trajectory.kind}"])
        self.show(Preview(task.id, line))

    def _aimed(self, task: Task, number: int) -> StepAction:
        """A point that rounding would push over its target's edge goes to the middle."""
        action, scale = task.trajectory.steps[number].action, task.viewport.scale
        box = (target := task.target(number)) and target.visible_box
        if not (box and action.point):
            return action
        point, (x, y) = (action.point[0] * scale, action.point[1] * scale), centre(box)
        is_precise = self._notation_of(task.screens[number]).is_precise_for(box, point)
        if is_precise or not holds(box, point):
            return action
        return msgspec.structs.replace(action, point=(x / scale, y / scale))

    def _add_row(self, task: Task, earlier: list[Move], move: Move) -> None:
        number, goal = len(earlier), task.trajectory.goal
        screen, form = task.screens[number], self._form
        notation = self._notation_of(screen)
        said = {
            "system": form.system_for_moves(notation.resolution),
            "user": f"<image>{form.move_prompt(goal, earlier)}",
            "assistant": form.move(move),
        }
        row: Row = {
            "messages": [{"role": role, "content": text} for role, text in said.items() if text],
            "images": [self._model_image(screen)],
            "task": "next_action",
            "kind": task.trajectory.kind,
            "instruction": goal,
            "action": move.verb,
        }
        if move.verb != "done":
            if (target := task.target(number)) and target.visible_box:
                row["box"] = notation.in_image(target.visible_box)
            if point := self._aimed(task, number).point:
                scale = task.viewport.scale
                row["point"] = notation.in_image((point[0] * scale, point[1] * scale))
        row |= {"trajectory": task.id, "step": number, "id": f"{task.id}-{number}"}
        self._write_row(screen.source.split, row | {"url": screen.source.final_url}, notation)
        self._counts[f"action {move.verb}"] += 1

    def _notation_of(self, screen: Sample) -> Notation:
        return self._notation((screen.source.width, screen.source.height))

    def _model_image(self, screen: Sample) -> str:
        notation = self._notation_of(screen)
        if notation.image == notation.screen:
            return image_path(screen)
        return f"resized/{screen.source.split}/{screen.file_name}"

    def contact_sheet(self, previews: list[Preview], files: FileStore) -> Image.Image:
        return draw_strips(files, [each.about for each in previews[:_SHOWN]], columns=4, width=480)

    def finish(self, summary: Summary, output: Output) -> None:
        super().finish(summary, output)
        summary.options["chat"] = {"model": self._chat.model, "max_pixels": self._chat.max_pixels}
        self.path("README.md").write_text(tasks_card(summary), "utf-8")


def _neutral(task: Task) -> Row:
    trajectory, source, steps = task.trajectory, task.screens[0].source, []
    for number, (step, screen) in enumerate(zip(trajectory.steps, task.screens, strict=False)):
        box = (target := task.target(number)) and target.visible_box
        steps.append(
            {
                "image": image_path(screen),
                "action": step.action,
                "box": box and [round(value / task.viewport.scale, 1) for value in box],
            }
        )
    return {
        "id": task.id,
        "goal": trajectory.goal,
        "kind": trajectory.kind,
        "url": trajectory.url,
        "viewport": task.viewport,
        "profile": source.profile,
        "split": source.split,
        "check": trajectory.check,
        "steps": steps,
        "end_image": image_path(task.screens[-1]),
        "is_replayed": trajectory.is_replayed,
        "is_masked": task.is_masked,
    }
