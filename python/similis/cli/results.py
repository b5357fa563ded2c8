"""Delivering a grid of scores: files, then the table or JSON, then remarks."""

import sys
from pathlib import Path

from similis.io.scores import as_json
from similis.present.terminal import print_table, printable, tell
from similis.results.scores import Scores, summarise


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
        print(as_json(scores))
    else:
        print(printable(f"rows: {row_title}   columns: {column_title}"))
        for k, (name, values) in enumerate(zip(scores.measures, scores.values, strict=True)):
            print()
            print_table(
                f"{name} ({scores.directions[name]} is closer)", values, scores.rows, scores.columns
            )
            if scores.corrected_p_values is not None:
                title = f"p, from {scores.permutations} permutations and corrected over the grid"
                print()
                print_table(title, scores.corrected_p_values[k], scores.rows, scores.columns)
    sys.stdout.flush()
    for line in summarise(scores.undefined):
        tell("undefined", line)
    for name in scores.measures:
        cautions = [remark for remark in scores.cautions if remark.measure == name]
        if cautions:
            _, row, column, reason = cautions[0]
            others = f" (likewise in {len(cautions) - 1} more)" if len(cautions) > 1 else ""
            tell("caution", f"{name}, {row} against {column}{others}: {reason}")
