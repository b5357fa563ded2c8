"""What every command does around its own work: its help, bare flags, and guarding its inputs."""

import inspect
import itertools
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from similis.io.ledger import enter_input, keeping_ledger

# A flag that is missing here still cannot overwrite an input, but is refused only as it writes.
OUTPUT_FLAGS = ("--out", "--plot", "--plot-rdms", "--report", "--map", "--checkpoint")
# Flags whose value may be left out, with their values. The last is what the bare flag means.
BARE_FLAGS = {"--transpose": ("first", "second", "both")}


def split_help(text: str | None) -> tuple[str, str]:
    """A command's docstring as its description, and the lines of shell under "Examples:"."""
    description, _, examples = inspect.cleandoc(text or "").partition("\n\nExamples:\n")
    return description, textwrap.dedent(examples)


def _with_values(words: list[str], flags: set[str]) -> Iterator[str]:
    """The parser would take whatever follows a bare flag for its value, even a file's name."""
    for k, (word, following) in enumerate(itertools.zip_longest(words, words[1:])):
        is_bare = word in flags and following not in BARE_FLAGS[word] and "--" not in words[:k]
        yield f"{word}={BARE_FLAGS[word][-1]}" if is_bare else word


def _files_of(source: str, may_be_many: bool) -> Iterator[Path]:
    """The file that FILE or FILE:KEY names, or those that would be read of a folder or a glob."""
    from similis.io.entries import split_key
    from similis.io.formats import READERS, format_of

    try:
        file, paths, _ = split_key(source)
    except OSError:
        return
    is_named = Path(file).exists()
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


class _WithExamples:
    """Examples end the help, and are never wrapped, so that they can be copied."""

    help: str | None

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(split_help(self.help)[0])

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Examples"):
            formatter.write(textwrap.indent(split_help(self.help)[1], "  ") + "\n")


class Group(_WithExamples, TyperGroup):
    pass


class Command(_WithExamples, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = {parameter.opts[0] for parameter in self.params} & BARE_FLAGS.keys()
        return super().parse_args(ctx, list(_with_values(args, flags)))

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
