"""docs/commands.md, made from the help of each command."""

import re
import textwrap
from typing import Any

import typer

from similis.cli import app, rdm
from similis.cli.command import split_help

# tests/python/test_help.py runs the examples on the files that these blocks make.
ARRAY_FILES = '''\
>>> from pathlib import Path
>>> import numpy as np
>>> from scipy.spatial.distance import pdist
>>> from similis import rsa
>>> rng = np.random.default_rng(0)
>>> # A recording of 100 samples, and three networks of two layers that resemble it less and less
>>> brain = rng.normal(size=(100, 10))
>>> np.save("brain.npy", brain)
>>> for name, noise in {"a": 0.5, "b": 1, "c": 2}.items():
...     early, late = noise * rng.normal(size=(2, 100, 10))
...     np.savez(f"{name}.npz", early=brain + 2 * early, late=brain + late)
>>> # Responses of 20 channels to 8 stimuli in 4 runs, which follow each stimulus's size
>>> names, size = list("abcdefgh"), np.arange(8.0)
>>> stimulus, run, sizes = names * 4, np.repeat(range(4), 8), np.tile(size, 4)
>>> responses = np.outer(sizes, rng.normal(size=20)) + rng.normal(size=(32, 20))
>>> np.savez("responses.npz", responses=responses, stimulus=stimulus, run=run)
>>> # Two model RDMs of those stimuli, and the RDMs of 10 subjects
>>> gaps, labels = pdist(size[:, None]), {"pattern_descriptors": {"stimulus": names}}
>>> models = rsa.rdm.RDMs([gaps, gaps % 2], rdm_descriptors={"name": ["size", "parity"]}, **labels)
>>> models.save("models.h5")
>>> rsa.rdm.RDMs(gaps + 4 * rng.random((10, 28)), **labels).save("subjects.h5")
>>> # Some texts, and a function as a paper's code might have it
>>> _ = Path("sentences.txt").write_text("The cat sleeps.\\nA dog barks.\\nIt is raining.\\n")
>>> _ = Path("paper.py").write_text("""
... from numpy.linalg import norm
... def similarity(X, Y):
...     X, Y = X - X.mean(0), Y - Y.mean(0)
...     return norm(X.T @ Y) ** 2 / (norm(X.T @ X) * norm(Y.T @ Y))
... """)
'''
IMAGE_FILES = """\
>>> import nibabel
>>> def save(name, voxels):
...     nibabel.Nifti1Image(voxels, np.eye(4)).to_filename(name)
>>> # One subject's 32 observations, of which one corner follows the size
>>> betas = rng.normal(size=(8, 8, 8, 32))
>>> betas[:4, :4, :4] += rng.normal(size=(4, 4, 4, 1)) * (sizes - sizes.mean())
>>> save("betas.nii", betas)
>>> save("mask.nii", np.ones((8, 8, 8)))
>>> np.savetxt("events.txt", stimulus, "%s")
>>> # A map of scores for each of 10 subjects, which is above 0 in that corner
>>> for k in range(10):
...     save(f"subject{k}.nii", rng.normal(size=(8, 8, 8)) + 2 * np.pad(np.ones((4, 4, 4)), (0, 4)))
"""

INTRODUCTION = """\
<!-- Generated from the commands' help by `make generated`. -->
# Commands

The program `similis` compares [representations](glossary.md#representation) that are saved in
files, without any Python of your own. This page describes each of its commands.
`similis COMMAND --help` prints the same text.
"""

COMMON = f"""\
## What holds for all commands

### Naming an input

Where a command reads arrays, you can name them in these ways. [Files](files.md) lists the formats.

| you write | it reads |
|---|---|
| `a.npz` | every array in the file |
| `a.npz:late` | the array or the group of arrays called `late`. This form is written FILE:KEY |
| `"a.npz:conv*"` | the arrays whose names fit the pattern |
| `run` | the arrays of all files in that folder |
| `"run/layer*.npy"` | the arrays of all files that fit the pattern |

A pattern, or *glob*, uses `*` for any text and `?` for any one character. Where a command needs one
[label](glossary.md#label) for each [sample](glossary.md#sample), FILE:COLUMN picks a column of a
table in the same way.

### Quoting

Your shell reads the line before similis does, and gives some characters a meaning of its own. So
put quotes around:

- a glob, as in `"run/layer*.npy"`. Without them the shell turns it into many arguments;
- a [measure's name](names.md) that has parentheses, as in `"cka-kernel=(rbf-sigma=2)"`;
- anything that has a space.

Double quotes work in all common shells. A `\\` at the end of a line continues the command on the
next. On Windows, write such a command on one line.

### What is printed

Results go to standard output. Everything else goes to standard error, so `> result.txt` saves only
the result. A message starts with a word that gives its kind:

| word | meaning |
|---|---|
| `note:` | how an input was read, such as which column was taken as labels |
| `caution:` | a score is right, but [may mislead](glossary.md#caution) |
| `undefined:` | why a score [has no value](glossary.md#undefined-score) |
| `warning:` | anything else that you should know |
| `error:` | why the command stopped |

Every command takes `--json`, and then prints one JSON object in place of its text. An undefined or
infinite number is `null` there. [Files](files.md#scores-formats-1-and-2) describes the object that
`similis compare` prints.

### What is written

A file is written whole or not at all, and replaces an older file of the same name. A command
refuses to write over one of its own inputs.

### Exit status

| status | meaning |
|---|---|
| 0 | The command succeeded. Some scores may still be undefined |
| 1 | The run failed, as for lack of memory or disk space; or `identify --expect` found a mismatch |
| 2 | The input was bad: a wrong flag or name, a missing or damaged file, or a missing package |

## Files for the examples

To try the examples on this page, first run this in Python, in an empty folder:

```pycon
{ARRAY_FILES}```

`rdm searchlight` and `rdm group` also need brain images. Install `similis[nifti]`, and go on with:

```pycon
{IMAGE_FILES}```

Only the examples of `extract` download anything.
"""

# Lines break neither within code, nor before a number, which would look like an item of a list.
_NO_BREAK = "\N{NO-BREAK SPACE}"


def commands() -> dict[str, Any]:
    """Every command that does some work, by the words that follow `similis`."""
    top, under_rdm = (group.commands for group in groups().values())
    found = top | {f"rdm {name}": command for name, command in under_rdm.items()}
    return {name: command for name, command in found.items() if name != "rdm"}


def groups() -> dict[str, Any]:
    return {"": typer.main.get_command(app), "rdm": typer.main.get_command(rdm.app)}


def as_markdown(text: str, indent: str = "") -> str:
    """One paragraph. Flags become code, or Sphinx would set their hyphens as a dash."""
    marked = re.sub(r"(`[^`]*`)|(--[a-z-]+)", lambda m: m[1] or f"`{m[2]}`", " ".join(text.split()))
    joined = re.sub(r"`[^`]*`| \d", lambda m: m[0].replace(" ", _NO_BREAK), marked)
    lines = textwrap.fill(joined, 110, subsequent_indent=indent, break_on_hyphens=False)
    return lines.replace(_NO_BREAK, " ") + "\n"


def spell_argument(argument: Any) -> str:
    name = argument.metavar + "..." * (argument.nargs != 1)
    return name if argument.required else f"[{name}]"


def flag_entry(flag: Any) -> str:
    names = ", ".join(f"`{name}`" for name in [*flag.opts, *flag.secondary_opts])
    if flag.is_flag:
        default = flag.opts[0] if flag.default else None
    else:
        names, default = f"{names[:-1]} {flag.metavar}`", flag.default
    end = "Required." if flag.required else "" if default is None else f"Default: {default}."
    return as_markdown(f"- {names}: {flag.help} {end}", "  ")


def command_section(name: str, command: Any) -> list[str]:
    description, examples = split_help(command.help)
    summary, *paragraphs = map(as_markdown, description.split("\n\n"))
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    flags = [p for p in command.params if p.param_type_name == "option"]
    usage = " ".join(["similis", name, *map(spell_argument, arguments), "[OPTIONS]"])
    return [
        f"## similis {name}\n",
        summary,
        f"```text\n{usage}\n```\n",
        *paragraphs,
        f"```sh\n{examples}\n```\n",
        "**Arguments**\n",
        "".join(as_markdown(f"- `{a.metavar}`: {a.help}", "  ") for a in arguments),
        "**Options**\n",
        "".join(map(flag_entry, flags)),
    ]


def command_reference() -> str:
    found = commands()
    lines = [
        f"| [`{name}`](#similis-{name.replace(' ', '-')}) | {command.help.splitlines()[0]} |\n"
        for name, command in found.items()
    ]
    overview = "| command | what it does |\n|---|---|\n" + "".join(lines)
    version = (
        "`similis --version` prints the version, and the processor instructions that are in use.\n"
    )
    sections = [part for item in found.items() for part in command_section(*item)]
    return "\n".join([INTRODUCTION, overview, version, COMMON, *sections])
