"""The `lda` command: finds the subcommand, and turns failures into one message and an exit code."""

import contextlib
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from lda_cli import __version__
from lda_cli.errors import Interrupted, LdaError
from lda_cli.runtime import screen, signals
lazy from lda_cli._native import BUILD

JOBS = {
    "Fit a model": ("train", "select"),
    "Read it": ("topics", "documents", "name", "report"),
    "Compare groups of documents": ("trends", "effects"),
    "Apply it": ("assign", "infer"),
    "Judge it": ("evaluate", "compare"),
    "Make files for other uses": ("prepare", "export", "generate"),
}
COMMANDS = tuple(*names for names in JOBS.values())


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"lda_cli.cli.{cmd_name}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))  # so that all the sections line up
        for job, names in JOBS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), command.get_short_help_str(80)) for name, command in commands.items()]
                )

    def invoke(self, ctx: click.Context) -> None:
        try:
            with signals.handled():
                super().invoke(ctx)
                sys.stdout.flush()
        except BrokenPipeError:  # the reader has what it wanted
            pass
        except Interrupted as signal:
            _fail("interrupted.", signal.exit_code)
        except LdaError as error:
            _fail(" ".join([str(error), *getattr(error, "__notes__", ())]), error.exit_code)
        except MemoryError:
            _fail("out of memory.", 1)
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 1)


def _fail(message: str, exit_code: int) -> None:
    with contextlib.suppress(OSError):
        click.echo(f"Error: {screen.printable(message)}", err=True)
    sys.exit(exit_code)


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        try:
            click.echo(f"lda {__version__} ({'avx2 + avx512' if BUILD == 'avx512' else BUILD} kernels)")
        except LdaError as error:  # LDA_SIMD is wrong
            _fail(str(error), error.exit_code)
        context.exit()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "--version", is_flag=True, is_eager=True, expose_value=False, callback=_print_version,
    help="Show the version and the kernels in use.",
)  # fmt: skip
def lda() -> None:
    """Fast, reproducible topic models.

    \b
    Example:
      lda train corpus.txt -k 50 -o model
      lda topics model
    """


def _set_up_streams() -> None:
    for name in ("stdout", "stderr"):
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # also under cron's LC_ALL=C
        elif stream is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    if sys.stdout.isatty():
        guarded = screen.guarded(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(guarded, "utf-8", "backslashreplace", line_buffering=True)


def _report_unraisable(details: Any) -> None:
    """A signal can land in a finalizer, where Python can only print it. It stays pending, and is acted on later."""
    if not isinstance(details.exc_value, Interrupted):
        sys.__unraisablehook__(details)


def main() -> None:
    gc.set_threshold(200_000)  # imports and readers make many objects and next to no cycles
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow both start-up and sampling
    sys.unraisablehook = _report_unraisable
    _set_up_streams()
    try:
        lda(prog_name="lda")
    finally:
        gc.freeze()  # spares a last collection on the way out
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # or Python would complain again on its way out
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
