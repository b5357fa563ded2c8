"""Word vectors as text: GloVe, word2vec and fastText.

Each line is a token and its numbers, with one space between them. Nothing is quoted, so a token may
be a quote, a comma or "nan". word2vec and fastText start with a line that gives the shape.
"""

import csv
import re

import numpy as np

from similis.inputs.headings import kind_of
from similis.inputs.table import Table
from similis.io.tables.numbers import is_number
from similis.io.tables.parsing import parse_records

_SAMPLED_LINES = 20
_SHAPE = re.compile(rb"(\d+) (\d+)\s*")
_NUMBERS = re.compile(rb"[-+.0-9eE]+( [-+.0-9eE]+)*")
_QUOTED = re.compile(r'".+"')


def _count_numbers(lines: list[bytes]) -> int | None:
    """How many follow each token, if the lines look like word vectors at all."""
    rests = [line.rstrip().partition(b" ")[2] for line in lines]
    counts = [rest.count(b" ") + 1 for rest in rests if _NUMBERS.fullmatch(rest)]
    is_regular = bool(_NUMBERS.fullmatch(rests[0])) and 2 * len(counts) > len(lines)
    return counts[0] if is_regular and b"\t" not in lines[0] else None


def _is_other_table(lines: list[bytes]) -> bool:
    """One of numbers alone, with R's quotes, with a header, or with another delimiter."""
    tokens = [line.partition(b" ")[0].decode() for line in lines]
    return (
        2 * sum(is_number(token) for token in tokens) > len(tokens)
        or all(map(_QUOTED.fullmatch, tokens))
        or any(all(mark in token for token in tokens) for mark in ",;|")
        or (b"." not in lines[0] and (is_number(tokens[0]) or kind_of(tokens[0]).names_samples))
    )


def _split_token(line: bytes, number: int, width: int) -> tuple[bytes, bytes]:
    """A few of GloVe's tokens have spaces within."""
    line = line.rstrip()
    spare = line.count(b" ") - width
    *parts, rest = line.split(b" ", max(spare, 0) + 1)
    if spare < 0 or (spare and is_number(parts[-1].decode())):
        raise ValueError(f"line {number} has {width + spare} numbers, but others have {width}")
    return b" ".join(parts), rest + b"\n"


def read_word_vectors(lines: list[bytes]) -> Table | None:
    """None if the lines are something else."""
    shape = _SHAPE.fullmatch(lines[0]) if lines else None
    head = [line for line in lines[bool(shape) :][:_SAMPLED_LINES] if line.strip()]
    width = _count_numbers(head) if head else None
    if width is None or (int(shape[2]) != width if shape else width < 2):
        return None
    if (not shape or width == 1) and _is_other_table(head):
        return None
    numbered = [(k, line) for k, line in enumerate(lines, 1) if not line.isspace()][bool(shape) :]
    if shape and int(shape[1]) != len(numbered):
        raise ValueError(
            f"its first line promises {int(shape[1])} words, but {len(numbered)} follow"
        )
    tokens, records = zip(*(_split_token(line, k, width) for k, line in numbered), strict=True)
    cells = parse_records(records, width, " ", set(), quoting=csv.QUOTE_NONE)
    for column in (k for k, dtype in enumerate(cells.dtypes) if dtype.kind not in "iuf"):
        row = next((k for k, cell in enumerate(cells[column]) if not is_number(str(cell))), 0)
        raise ValueError(
            f"line {numbered[row][0]} has {cells[column][row].strip()!r} where a number belongs"
        )
    cells.insert(0, "token", 0.0)
    words = np.array([token.decode() for token in tokens], object)
    return Table(cells, [""] * (width + 1), {0: words})
