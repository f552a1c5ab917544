"""Runs `research` against a real local model under llama.cpp or Ollama: a smoke test of the protocol and the guards.

The first run needs micromamba and downloads about 4.5 GB into `.scratch/`. A model this small cannot research well,
so this says nothing about the quality of reports.
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import httpx

from scoutkit.text.links import URL
from tests.standins import World
from tests.support.clients import spawn
from tests.support.loopback import free_port
from tests.support.outside import PROJECT
from tests.support.processes import is_listening, running, wait_until

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
HERE = Path(__file__).parent
FOLDER = PROJECT / ".scratch" / "local-model"
PROGRAMS = FOLDER / "llama" / "bin"
QUANTISED = FOLDER / "model.gguf"


def prepare():
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not PROGRAMS.exists():
        run("micromamba", "create", "-y", "-p", PROGRAMS.parent, "-c", "conda-forge", "llama.cpp=*=cpu*")
    if not QUANTISED.exists():
        files, whole = ["config.json", "tokenizer.json", "model.safetensors"], FOLDER / "whole.gguf"
        run("uvx", "--from", "huggingface_hub", "hf", "download", MODEL, *files, "--local-dir", FOLDER / "weights")
        run("uv", "run", "--script", HERE / "convert.py", FOLDER / "weights", whole)
        run(PROGRAMS / "llama-quantize", whole, QUANTISED, "Q8_0")
        whole.unlink()


def run(*words, **options):
    subprocess.run([str(word) for word in words], check=True, **options)


async def research(base_url):
    async def tell(_progress, _total, message):
        print(" ", message, flush=True)

    with World() as world:
        env = world.env(
            "tavily", LLM_BASE_URL=base_url, LLM_TIMEOUT_S=900, RESEARCH_TIMEOUT_S=2400, SCOUTKIT_WAIT_S=2500
        )
        async with spawn("scoutkit-research", env=env) as client:
            arguments = {"topic": "When was the Lindholm ferry founded?", "maxTurns": 3, "format": "bullet"}
            result = await client.call_tool("research", arguments, progress_callback=tell)
    print(report := result.content[0].text)
    assert not result.is_error and "## Sources" in report
    assert set(URL.findall(report)) <= {world.library.address(n) for n in range(4)}, "an invented address"


def with_ollama(port):
    ollama = FOLDER / "ollama" / "bin" / "ollama"
    if not ollama.exists():
        run("micromamba", "create", "-y", "-p", ollama.parents[1], "-c", "conda-forge", "ollama=*=cpu*")
    env = os.environ | {"HOME": str(FOLDER), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    (FOLDER / "Modelfile").write_text(f"FROM {QUANTISED}\n{(HERE / 'Modelfile').read_text()}")
    with running([ollama, "serve"], FOLDER / "server.log", env=env) as server:
        wait_until(lambda: is_listening(port), "Ollama")
        try:
            run(ollama, "create", "small", "-f", FOLDER / "Modelfile", env=env, capture_output=True)
            asyncio.run(research(f"http://127.0.0.1:{port}/api/chat"))
        finally:
            server.terminate()  # so that it stops the process that holds the model
            server.wait(30)


def with_llama(port):
    words = [PROGRAMS / "llama-server", "-m", QUANTISED, "--host", "127.0.0.1", "--port", port, "-c", 8192, "-np", 1]
    words += ["-t", 1, "-n", 200, "--jinja", "--chat-template-file", HERE / "tools.jinja", "--no-webui", "--offline"]
    with running(words, FOLDER / "server.log"):
        health = f"http://127.0.0.1:{port}/health"
        wait_until(lambda: is_listening(port) and httpx.get(health, trust_env=False).is_success, "llama.cpp", 300)
        asyncio.run(research(f"http://127.0.0.1:{port}/v1"))


prepare()
(with_ollama if sys.argv[1:] == ["ollama"] else with_llama)(free_port())
