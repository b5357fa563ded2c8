"""Every command's help is whole, its examples run, and it prints JSON on request."""

import json
import shlex

import pytest

from command_reference import ARRAY_FILES, IMAGE_FILES, commands, groups
from conftest import departures
from similis.cli.command import split_help

COMMANDS = commands()
WITH_GROUPS = COMMANDS | groups()


def examples_of(command):
    lines = split_help(command.help)[1].replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def make_files(name):
    """Those of docs/commands.md. A small model in a folder stands in for the download."""
    names = {}
    assert departures(ARRAY_FILES, names) == ""
    if name in ("rdm searchlight", "rdm group"):
        pytest.importorskip("nibabel")
        assert departures(IMAGE_FILES, names) == ""
    if name == "extract":
        pytest.importorskip("torch")
        transformers = pytest.importorskip("transformers")
        from tokenizers.pre_tokenizers import ByteLevel

        folder = "distilbert/distilgpt2"
        vocabulary = {byte: k for k, byte in enumerate(sorted(ByteLevel.alphabet()))}
        sizes = transformers.GPT2Config(vocab_size=257, n_embd=8, n_head=1, n_layer=2)
        transformers.GPT2Model(sizes).save_pretrained(folder)
        transformers.GPT2Tokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)


@pytest.mark.parametrize("name", WITH_GROUPS)
def test_help_is_whole(name, cli):
    command = WITH_GROUPS[name]
    description, examples = split_help(command.help)
    start = ["similis", *name.split()]
    assert "\n\n" in description, "it needs more than a summary"
    assert examples_of(command), "it needs an example"
    assert all(words[: len(start)] == start for words in examples_of(command))
    assert [p.name for p in command.params if not p.help] == []
    assert [p.name for p in command.params if not (p.metavar or getattr(p, "is_flag", 0))] == []
    status, out, _ = cli(*name.split(), "--help")
    assert status == 0
    assert all(f"  {line}\n" in out for line in examples.splitlines() if line)
    assert description.split()[-1] in out


@pytest.mark.parametrize("name", WITH_GROUPS)
def test_examples_run(name, cli):
    make_files(name)
    for words in examples_of(WITH_GROUPS[name]):
        status, out, err = cli(*words[1:])
        assert (status, bool(out)) == (0, True), err


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_prints_json(name, cli):
    make_files(name)
    status, out, err = cli(*examples_of(COMMANDS[name])[0][1:], "--json")
    assert status == 0, err
    assert json.loads(out, parse_constant=refuse).keys()


def test_help_does_not_wait_for_numpy(run_python):
    script = """
        import contextlib, sys
        from similis.cli import main
        for words in (["--help"], ["compare", "--help"]):
            sys.argv = ["similis", *words]
            with contextlib.suppress(SystemExit):
                main()
        print("numpy" in sys.modules)
    """
    out = run_python(script)
    assert out.count("Usage:") == 2
    assert out.endswith("False\n")
