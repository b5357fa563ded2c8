"""The manual's examples run, in order, and print what it says. Generated files are current."""

import os
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from conftest import departures

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console|cpp)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FIGURE = re.compile(r"\]\(((?:\.\./)?figures/[^)]+)\)")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples(page, cli):
    if "import torch" in page.read_text():
        pytest.importorskip("torch")
    if "from nilearn" in page.read_text():
        pytest.importorskip("nilearn", minversion="0.14")
    names = {}
    for language, text in BLOCK.findall(page.read_text()):
        if language == "pycon":
            assert departures(text, names) == ""
        elif language == "console":
            for command, shown in re.findall(r"^\$ similis (.*)\n((?:[^$].*\n|\n)*)", text, re.M):
                _, out, err = cli(*shlex.split(command))
                assert out + err == shown
        else:
            sources = [*ROOT.glob("examples/**/*.cpp"), *ROOT.glob("src/measures/**/*.cpp")]
            assert any(text in source.read_text() for source in sources), text
    for shown in FIGURE.findall(page.read_text()):
        drawn = Path(Path(shown).name)
        assert drawn.exists(), f"no example draws {shown}"
        if os.environ.get("SIMILIS_REDRAW"):
            (page.parent / shown).parent.mkdir(exist_ok=True)
            shutil.copyfile(drawn, page.parent / shown)


@pytest.mark.parametrize(
    ("page", "result"), [("README.md", "models.png"), ("docs/models.md", "report.html")]
)
def test_commands_for_pretrained_models(page, result, cli):
    """Small models in folders of the same names stand in for the downloads."""
    transformers = pytest.importorskip("transformers")
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {byte: k for k, byte in enumerate(sorted(ByteLevel.alphabet()))}
    for folder in ("distilbert/distilgpt2", "openai-community/gpt2"):
        sizes = transformers.GPT2Config(vocab_size=257, n_embd=8, n_head=1, n_layer=2)
        transformers.GPT2Model(sizes).save_pretrained(folder)
        transformers.GPT2Tokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    Path("examples").symlink_to(ROOT / "examples")
    text = (ROOT / page).read_text().replace("\\\n", "")
    for command in re.findall(r"^similis ((?:extract|compare) .*)", text, re.MULTILINE):
        status, _, err = cli(*shlex.split(command))
        assert status == 0, err
    assert Path(result).stat().st_size > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_generated_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "tools/generate.py"))["generated_files"]().items():
        assert path.read_text(encoding="utf-8") == text, f"{path} is stale; run `make generated`"
