"""The docs and examples, run."""

import os
import re
import shlex
import subprocess
import sys
from functools import partial
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from scoutkit import Settings
from scripts.reference import pages
from tests.support.clients import clean_environment
from tests.support.outside import PROJECT
from tests.support.processes import run_command, run_here

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
# In the docs, a `console` block is a command that ends by itself, then lines that it prints; "..." skips some text.
TRANSCRIPTS = [
    pytest.param(command, output, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (command, output) in enumerate(
        re.findall(r"(?ms)^```console\n\$ (.*?)\n(.*?)^```", page.read_text("utf-8"))
    )
]


async def test_the_references_match_the_code():
    for path, text in (await pages()).items():
        assert path.read_text("utf-8") == text, "run `just docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_variables_exist(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!http|#)([^)#\s]+)", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text))
    assert [link for link in links if not (page.parent / link).exists()] == []
    named = re.findall(r"\b(?:SCOUTKIT(?!_TESTS)|IMAGE|MCP_FETCH|LLM|SEARCH|RESEARCH)_[A-Z_]+[A-Z]\b", text)
    assert [name for name in named if name.lower() not in Settings.model_fields] == []


@pytest.mark.parametrize(("command", "output"), TRANSCRIPTS)
def test_transcripts(world, tmp_path, command, output):
    def on_loopback(text):
        return text.replace("https://lindholm.example", world.library.url)

    (tmp_path / "photos").mkdir()
    Image.new("RGB", (4000, 3000), "teal").save(tmp_path / "photos" / "harbor.jpg")
    program, *words = shlex.split(on_loopback(command))
    run = run_here if program == "scoutkit" else partial(run_command, program)
    finished = run(*words, folder=tmp_path, env=world.env("deepseek"))
    assert finished.returncode == 0, finished.stderr
    expected = ".*?".join(
        re.escape(piece.strip()) for piece in re.split(r"\.\.\.|\n", on_loopback(output)) if piece.strip()
    )
    assert re.search(expected, finished.stdout, re.DOTALL), finished.stdout


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("client.py", "founded in 1887 by Marta Eklund.\nhttp"),
        ("library.py", "supported: The Lindholm ferry was founded"),
    ],
)
def test_examples(world, tmp_path, example, expected):
    env = clean_environment(tmp_path, world.env("deepseek"))
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    words = [sys.executable, PROJECT / "examples" / example, "Lindholm ferry"]
    finished = subprocess.run(words, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert expected in finished.stdout, finished.stderr


def python_example(page, library_url=""):
    [code] = re.findall(r"(?s)```python\n(.*?)```", (PROJECT / "docs" / page).read_text("utf-8"))
    exec(code.replace("https://lindholm.example", library_url), names := {})
    return names


async def test_python_examples(world, settings_for, tmp_path):
    look_up = python_example("reading-pages.md", world.library.url)["look_up"]
    assert "Marta Eklund" in await look_up(settings_for(world.env()))
    Image.new("RGB", (1600, 1200), "teal").save(tmp_path / "sea.jpg")
    assert Image.open(BytesIO(await python_example("images.md")["newest_picture"](tmp_path))).size == (800, 600)
