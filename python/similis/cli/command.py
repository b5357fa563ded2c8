"""What every command does before its own work: it sets its outputs against its inputs."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand

from similis.io.ledger import enter_input, keeping_ledger

# A flag that is missing here still cannot overwrite an input, but is refused only as it writes.
OUTPUT_FLAGS = ("--out", "--plot", "--plot-rdms", "--report", "--map", "--checkpoint")


def _files_of(source: str, may_be_many: bool) -> Iterator[Path]:
    """The file that FILE or FILE:KEY names, or those that would be read of a folder or a glob."""
    from similis.io.entries import split_key
    from similis.io.formats import READERS, format_of

    try:
        paths, key = split_key(source)
    except OSError:
        return
    is_named = Path(source if key is None else source[: -len(key) - 1]).exists()
    if is_named and not paths[0].is_dir():
        yield paths[0]
    elif may_be_many:
        if is_named and format_of(paths[0]) not in READERS:
            paths = [path for path in paths[0].iterdir() if path.name[0] != "."]
        yield from (path for path in paths if format_of(path) in READERS)


def _inputs_of(parameter: Any, value: Any) -> Iterator[Path]:
    """A glob in an option may be one of columns or layers, so its files count only once read."""
    for given in value if isinstance(value, list | tuple) else [value]:
        yield from _files_of(str(given), isinstance(parameter, TyperArgument))


class Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        given = [(p, ctx.params[p.name]) for p in self.params if ctx.params.get(p.name) is not None]
        outputs = {p.opts[0]: Path(value) for p, value in given if p.opts[0] in OUTPUT_FLAGS}
        with keeping_ledger(outputs):
            if any(path.is_file() for path in outputs.values()):
                others = (pair for pair in given if pair[0].opts[0] not in outputs)
                for path in itertools.chain.from_iterable(_inputs_of(*pair) for pair in others):
                    enter_input(path)
            return super().invoke(ctx)


class App(typer.Typer):
    def command(self, *arguments: Any, **keywords: Any) -> Any:
        keywords["cls"] = Command
        return super().command(*arguments, **keywords)
