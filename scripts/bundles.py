"""Builds a Claude Desktop bundle (.mcpb) of each server. Each holds the wheel; the application installs the rest."""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from pydantic import SecretStr

from scoutkit import Settings, __version__
from scoutkit.loose_json import Json
from scoutkit_search.registry import REQUIRED_SETTING

PROJECT = Path(__file__).resolve().parents[1]
SUMMARIES = {
    "search": "Answers from the live web with sources, and reads pages.",
    "research": "Researches a topic, and checks each citation against the page that it names.",
    "images": "Finds, shows and reads the pictures in folders that you choose.",
}
_MODEL_VARIABLES = ("OPENROUTER_API_KEY", "LLM_BASE_URL", "LLM_API_KEY", "LLM_MODEL")
_PYTHON = "3.13"


def field(variable: str) -> Json:
    setting = Settings.model_fields[variable.lower()]
    text = {"title": variable, "description": setting.description.replace("`", "")}
    return {"type": "string", **text, "sensitive": setting.annotation is SecretStr, "required": False}


def manifest(server: str) -> Json:
    arguments = ["run", "--quiet", "--directory", "${__dirname}", "server.py"]
    if server == "images":
        description = "The assistant can see the pictures in these folders, and no others."
        fields = {"folders": {"type": "directory", "title": "Picture folders", "description": description}}
        fields["folders"] |= {"multiple": True, "required": True}
        arguments, env = [*arguments, "${user_config.folders}"], {}
    else:
        fields = {variable.lower(): field(variable) for variable in (*REQUIRED_SETTING.values(), *_MODEL_VARIABLES)}
        fields["document_roots"] = field("DOCUMENT_ROOTS") | {"type": "directory", "title": "Document folder"}
        env = {name.upper(): f"${{user_config.{name}}}" for name in fields}
    return {
        "manifest_version": "0.4",
        "name": f"scoutkit-{server}",
        "display_name": f"Scoutkit {server}",
        "version": __version__,
        "description": SUMMARIES[server],
        "author": {"name": "Scoutkit"},
        "license": "MIT",
        "server": {
            "type": "uv",
            "entry_point": "server.py",
            "mcp_config": {"command": "uv", "args": arguments, "env": env},
        },
        "tools_generated": True,
        "user_config": fields,
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }


def pyproject(server: str, wheel: str) -> str:
    return f"""[project]
name = "scoutkit-{server}-bundle"
version = "{__version__}"
requires-python = ">=3.11"
dependencies = ["scoutkit"]

[tool.uv.sources]
scoutkit = {{ path = "{wheel}" }}
"""


def build(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    bundles = [folder / f"scoutkit-{server}-{__version__}.mcpb" for server in SUMMARIES]
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", scratch], cwd=PROJECT, check=True)
        [wheel] = Path(scratch).glob("*.whl")
        for server, path in zip(SUMMARIES, bundles, strict=True):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bundle:
                bundle.writestr("manifest.json", json.dumps(manifest(server), indent=2))
                bundle.writestr("pyproject.toml", pyproject(server, wheel.name))
                bundle.writestr(".python-version", f"{_PYTHON}\n")
                start = f'from scoutkit_{server}_server.cli import main\n\nif __name__ == "__main__":\n    main()\n'
                bundle.writestr("server.py", start)
                bundle.write(wheel, wheel.name)
                bundle.write(PROJECT / "LICENSE", "LICENSE")
    return bundles


if __name__ == "__main__":
    print(*build(Path(sys.argv[1])), sep="\n")
