"""The docs and examples, run."""

import os
import re
import shlex
import subprocess
import sys
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from scoutkit import Settings
from scoutkit_search_server import server as search_server
from scripts.reference import pages
from tests.released.surface import PACKAGES
from tests.support.clients import call_error, call_json, clean_environment, connect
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
        ("library.py", "matched: The Lindholm ferry was founded"),
    ],
)
def test_examples(world, tmp_path, example, expected):
    env = clean_environment(tmp_path, world.env("deepseek"))
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    words = [sys.executable, PROJECT / "examples" / example, "Lindholm ferry"]
    finished = subprocess.run(words, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert expected in finished.stdout, finished.stderr


def python_example(page, library_url=""):
    code = "\n".join(re.findall(r"(?s)```python\n(.*?)```", (PROJECT / "docs" / page).read_text("utf-8")))
    exec(code.replace("https://lindholm.example", library_url), names := {})
    return names


async def test_python_examples(world, settings_for, tmp_path):
    look_up = python_example("reading-pages.md", world.library.url)["look_up"]
    assert "Marta Eklund" in await look_up(settings_for(world.env()))
    Image.new("RGB", (1600, 1200), "teal").save(tmp_path / "sea.jpg")
    assert Image.open(BytesIO(await python_example("images.md")["newest_picture"](tmp_path))).size == (800, 600)


async def test_the_library_page(world, settings_for):
    examples, settings = python_example("library.md"), settings_for(world.env("tavily"))
    assert "Marta Eklund" in await examples["best_passages"](settings, "Who founded the Lindholm ferry?")
    url = f"{world.library.url}/page/1"
    true, false = (f"The Lindholm ferry was founded in {year} by Marta Eklund" for year in (1887, 1902))
    draft = f"{true} [1].\n\n{false} [1].\n\n[1] {url}"
    assert await examples["unproven_claims"](settings, draft) == [f"{false}."]
    job = await examples["title_as_a_job"](settings, url)
    assert (job.state, job.result) == ("done", {"title": "History of the Lindholm ferry"})


@pytest.mark.parametrize("package", PACKAGES)
def test_dir_lists_the_public_names(package):
    module = import_module(package)
    assert [name for name in module.__all__ if name not in dir(module) or not getattr(module, name)] == []


async def test_the_recipe_adds_a_tool_with_one_file_and_one_line(world, monkeypatch):
    tool = SimpleNamespace(TOOL=python_example("adding-a-tool.md")["TOOL"])
    monkeypatch.setitem(sys.modules, "scoutkit_tools.count_words", tool)
    monkeypatch.setattr(search_server, "TOOLS", (*search_server.TOOLS, "count_words"))
    async with connect("scoutkit-search", env=world.env()) as client:
        counted = await call_json(client, "count_words", url=f"{world.library.url}/page/1")
        assert counted["title"] == "History of the Lindholm ferry" and counted["words"] > 20
        assert "404" in await call_error(client, "count_words", url=f"{world.library.url}/gone")
