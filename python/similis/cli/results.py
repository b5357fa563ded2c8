"""Delivering a grid of scores: files, then the table or JSON, then remarks."""

import sys
from collections.abc import Iterable
from pathlib import Path

from similis.io.scores import json_pieces
from similis.present.terminal import print_table, printable, tell
from similis.results.remarks import Remark, summary_lines
from similis.results.scores import Scores


def tell_remarks(undefined: Iterable[Remark], cautions: Iterable[Remark]) -> None:
    """After whatever has been printed, and on standard error."""
    sys.stdout.flush()
    for heading, line in summary_lines(undefined, cautions):
        tell(heading, line)


def deliver(
    scores: Scores,
    row_title: str,
    column_title: str,
    *,
    out: Path | None,
    plot: Path | None,
    json: bool,
) -> None:
    if out is not None:
        scores.save(out)
    if plot is not None:
        scores.plot(plot, row_title=row_title, column_title=column_title)
    if json:
        sys.stdout.writelines(json_pieces(scores))
    else:
        print(printable(f"rows: {row_title}   columns: {column_title}"))
        for k, (name, values) in enumerate(zip(scores.measures, scores.values, strict=True)):
            print()
            print_table(
                f"{name} ({scores.directions[name]} is closer)", values, scores.rows, scores.columns
            )
            if scores.low is not None and scores.high is not None:
                title = f"{100 * scores.level:g}% intervals, from {scores.resamples} subsets"
                print()
                print_table(title, scores.low[k], scores.rows, scores.columns, scores.high[k])
            if scores.corrected_p_values is not None:
                title = f"p, from {scores.permutations} permutations and corrected over the grid"
                print()
                p_values = scores.corrected_p_values[k]
                print_table(title, p_values, scores.rows, scores.columns, are_p_values=True)
    tell_remarks(scores.undefined, scores.cautions)
