import argparse
import re
import signal
import sys

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from crawler.run.exit_status import ExitStatus
from pagetruth.evaluate.options import MOST_LIST_TOKENS, MOST_TOKENS, TASKS, Options
from pagetruth.export.options import SPLITS
from pagetruth.records.errors import InputError
from pagetruth.records.printable import printable
from pagetruth.records.values import choice, number
from pagetruth.store.uris import local_path

_FLAGS = {
    "--endpoint URL": "an OpenAI-compatible API; its key is read from OPENAI_API_KEY",
    "--served-model NAME": "the model's name at that API",
    "--split SPLIT": f"train, val or test (default {Options.split})",
    "--output DIR": "folder for the report and the replies (default evaluation-NAME-SPLIT)",
    "--tasks TASKS": "score only these, such as point,box",
    "--limit N": "score a random sample of rows, the same in every run",
    "--concurrency N": f"requests at a time (default {Options.concurrency})",
    "--max-tokens N": f"longest reply (default {MOST_TOKENS}, and {MOST_LIST_TOKENS} for a list)",
    "--hint TEXT": "a line added to each question, such as the form to answer in",
    "--against REPORT": "compare row by row with another model's report.json",
}
_MOST_THREADS = 1000


class Command(ProjectCommand):
    operands = ["dir"]

    def short_desc(self) -> str:
        return "Score a served model on a chat or tasks export"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        group = parser.add_argument_group("evaluate options")
        for usage, meaning in _FLAGS.items():
            flag, value = usage.split()
            group.add_argument(flag, metavar=value, help=meaning)

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from pagetruth.evaluate import wording
        from pagetruth.evaluate.evaluation import PAGE, evaluate

        options = _options(opts)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            report = evaluate(options)
        except KeyboardInterrupt:
            print("Interrupted. The same command goes on from here.", file=sys.stderr)
            self.exitcode = ExitStatus.INTERRUPTED
            return
        for task, own in report.by["task"].items():
            accuracy, interval = wording.percent(own.accuracy), wording.span(own.interval)
            print(f"{task:<12}{own.rows:>8,} rows {accuracy:>7}  {interval}".rstrip())
        print(wording.outcomes(report), *map(printable, wording.summary(report)), sep="\n")
        sys.stdout.flush()
        for notice in report.notices:
            print(printable(notice), file=sys.stderr)
        print(f"Wrote {options.output / PAGE} and report.json.")
        if report.counts["unanswered"]:
            self.exitcode = ExitStatus.FAILED


def _options(opts: argparse.Namespace) -> Options:
    if not (opts.endpoint and opts.served_model):
        raise InputError("Give --endpoint URL and --served-model NAME.")
    split = choice("--split", opts.split or Options.split, SPLITS)
    output = opts.output or re.sub(r"[^\w.]+", "-", f"evaluation-{opts.served_model}-{split}")
    tasks = [] if opts.tasks is None else opts.tasks.split(",")
    concurrency = opts.concurrency or Options.concurrency
    return Options(
        export=local_path(opts.dir, "DIR must be a folder"),
        endpoint=opts.endpoint,
        served_model=opts.served_model,
        output=local_path(output, "--output must be a folder"),
        split=split,
        tasks=tuple(choice("--tasks", task.strip(), TASKS) for task in tasks),
        limit=_count("--limit", opts.limit),
        concurrency=number("--concurrency", concurrency, int, 1, _MOST_THREADS),
        max_tokens=_count("--max-tokens", opts.max_tokens),
        hint=opts.hint or "",
        against=local_path(opts.against, "--against must be a file") if opts.against else None,
    )


def _count(flag: str, value: str | None) -> int | None:
    return None if value is None else number(flag, value, int, 1)
