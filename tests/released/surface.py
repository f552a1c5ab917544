"""The public surface of the installed Scoutkit, as one line for each thing that a user may rely on."""

import inspect
import json
import re
from dataclasses import fields, is_dataclass
from functools import partial
from importlib import import_module

import httpx
from PIL import Image
from pydantic import BaseModel

from scoutkit import Settings
from tests.standins import World
from tests.support.clients import connect
from tests.support.processes import run_command, run_here, serving

PACKAGES = ("scoutkit", "scoutkit_search", "scoutkit_research", "scoutkit_images", "scoutkit_jobs")
SERVERS = ("scoutkit-search", "scoutkit-research", "scoutkit-images")
SUBCOMMANDS = ("config", "doctor", "serve", "call", "research", "worker", "models")
ROUTES = ("/", "/healthz", "/metrics", "/search/mcp", "/research/mcp", "/images/mcp")


def names():
    for package in PACKAGES:
        module = import_module(package)
        for name in module.__all__:
            yield from _describe(f"{package}.{name}", getattr(module, name))


def _describe(path, value):
    yield f"{path} exists"
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield from _signature(path, value)
    if not inspect.isclass(value) or issubclass(value, BaseModel):
        return
    if issubclass(value, Exception):
        yield from (f"{path} is a {base.__name__}" for base in value.__mro__[1:])
        return
    yield from _signature(path, value)
    yield from (f"{path}.{field.name} exists" for field in (fields(value) if is_dataclass(value) else ()))
    for name, member in inspect.getmembers(value):
        if not name.startswith("_") or name in ("__aenter__", "__aexit__"):
            yield from _describe(f"{path}.{name}", member)


def _signature(path, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield f"{path} is {'awaited' if inspect.iscoroutinefunction(function) else 'called'}"
    yield f"{path} needs ({', '.join(each.name for each in named if each.default is each.empty)})"
    yield from (f"{path} takes {each.name}" for each in named)


def settings():
    return [name.upper() for name in Settings.model_fields]


async def tools():
    lines = []
    for command in SERVERS:
        async with connect(command) as client:
            for tool in (await client.list_tools()).tools:
                path, schema = f"{command} {tool.name}", tool.input_schema
                for name, argument in schema["properties"].items():
                    lines.append(f"{path} takes {name}: {argument['type']}")
                    lines += [f"{path} takes {name}={choice}" for choice in argument.get("enum", ())]
                    lines += [] if name in schema.get("required", ()) else [f"{path} can do without {name}"]
    return lines


async def result_keys(folder):
    Image.new("RGB", (64, 48), "teal").save(folder / "sea.png")
    lines = []
    with World() as world:
        page = world.library.address(1)
        calls = {
            "scoutkit-search": [
                ("web_search", {"query": "ferry", "location": "Wuhan, China"}),
                ("web_search_fast", {"query": "ferry"}),
                ("mimo_search", {"query": "ferry"}),
                ("web_search_deep", {"query": "Lindholm ferry", "enrich_mimo": True}),
                ("fetch_page", {"url": page}),
                ("fetch_page", {"url": page, "max_chars": 100}),
                ("health", {}),
                ("health", {"live": True}),
            ],
            "scoutkit-research": [
                ("research", {"topic": "Lindholm ferry", "format": "json", "save": True}),
                ("research_batch", {"topics": ["ferry fares"]}),
                ("check_citations", {"text": f"Its first boat burned coal ({page})."}),
                ("get_result", {}),
            ],
            "scoutkit-images": [("image_info", {"filePath": "sea.png"})],
        }
        env = world.env("deepseek", "mimo", "tavily", "openrouter", IMAGE_ROOTS=folder, SCOUTKIT_HOME=folder / "home")
        for command in SERVERS:
            async with connect(command, env=env) as client:
                for tool, arguments in calls[command]:
                    text = (await client.call_tool(tool, arguments)).content[0].text
                    lines += keys_of(tool, json.loads(text)) if text.startswith("{") else []
    for report in folder.glob("home/reports/*/report.json"):
        lines += keys_of("report.json", json.loads(report.read_text("utf-8")))
        lines += [f"a saved report has {file.name}" for file in report.parent.iterdir()]
    return lines


def keys_of(path, value):
    if isinstance(value, list):
        return [key for item in value for key in keys_of(f"{path}[]", item)]
    members = value.items() if isinstance(value, dict) else ()
    return [key for name, member in members for key in (f"{path}.{name}", *keys_of(f"{path}.{name}", member))]


def flags(folder):
    for words in (*([server] for server in SERVERS), ["scoutkit"], *(["scoutkit", name] for name in SUBCOMMANDS)):
        run = run_here if words[0] == "scoutkit" else partial(run_command, words[0])
        finished = run(*words[1:], "--help", folder=folder)
        assert finished.returncode == 0, finished.stderr
        for line in re.findall(r"(?m)^  (-.*?)(?:  |$)", finished.stdout):
            yield from (f"{' '.join(words)} {flag}" for flag in re.findall(r"(?<![\w-])--?[a-z][\w-]*", line))


def routes(folder):
    with (
        serving(folder, env={"SCOUTKIT_TOKEN": "a-token"}) as server,
        httpx.Client(base_url=server.url, auth=("", "a-token"), trust_env=False) as client,
    ):
        return [path for path in ROUTES if client.request("POST" if "mcp" in path else "GET", path).status_code != 404]


async def surface(kind, folder):
    makers = {
        "names": names,
        "settings": settings,
        "tools": tools,
        "result-keys": lambda: result_keys(folder),
        "flags": lambda: flags(folder),
        "routes": lambda: routes(folder),
    }
    lines = makers[kind]()
    return set(await lines if inspect.isawaitable(lines) else lines)


KINDS = ("names", "settings", "tools", "result-keys", "flags", "routes")
