"""The manual's examples run, in order, and print what it says. Generated files are current."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console|cpp)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples(page, cli):
    if "import torch" in page.read_text():
        pytest.importorskip("torch")
    names = {}
    for language, text in BLOCK.findall(page.read_text()):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
            test.globs = names
            report = []
            doctest.DocTestRunner(False).run(test, out=report.append, clear_globs=False)
            assert not report, "".join(report)
        elif language == "console":
            for command, shown in re.findall(r"^\$ similis (.*)\n((?:[^$].*\n|\n)*)", text, re.M):
                _, out, err = cli(*shlex.split(command))
                assert out + err == shown
        else:
            sources = [*ROOT.glob("examples/cpp/*.cpp"), *ROOT.glob("src/measures/**/*.cpp")]
            assert any(text in source.read_text() for source in sources), text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_generated_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "tools/generate.py"))["generated_files"]().items():
        assert path.read_text(encoding="utf-8") == text, f"{path} is stale; run `make generated`"
