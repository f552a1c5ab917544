"""A model server on loopback whose replies you write, so that you can read the prompts and answer as the model.

Request N is saved in the folder as N.request.json, and in readable form as N.request.md. Answer it by saving
N.reply.txt with the text of the reply, or N.reply.json with tool calls: [{"name": "...", "arguments": {...}}].
"""

import json
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path

from scoutkit.loose_json import Json
from tests.standins.base import completion
from tests.support.loopback import RESET, Loopback, Reply, Request

MODEL = "by-hand"


class ModelByHand(Loopback):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._numbers = count(1 + max((int(path.name.split(".")[0]) for path in folder.glob("[0-9]*.*")), default=0))

    def handle(self, request: Request) -> Reply:
        if request.method == "GET":
            return Reply({"data": [{"id": MODEL}]})
        body, stem = request.json, self._folder / f"{next(self._numbers):03}"
        stem.with_suffix(".request.json").write_text(json.dumps(body, indent=1, ensure_ascii=False), "utf-8")
        stem.with_suffix(".request.md").write_text(_readable(body), "utf-8")
        print(f"# waiting for {stem}.reply.txt or .json", flush=True)
        while not self.closing.wait(0.2):
            if message := _reply(stem):
                reply = completion(body, message)
                return reply if isinstance(reply, Reply) else Reply(reply)
        return RESET


def _readable(body: Json) -> str:
    parts = [f"# tool\n\n{json.dumps(tool['function'], ensure_ascii=False)}" for tool in body.get("tools", ())]
    for message in body["messages"]:
        calls = "".join(f"\n{call['function']}" for call in message.get("tool_calls", ()))
        parts.append(f"# {message['role']}\n\n{message.get('content') or ''}{calls}")
    return "\n\n".join(parts) + "\n"


def _reply(stem: Path) -> Json | None:
    """None until a whole reply is there."""
    with suppress(OSError):
        if text := stem.with_suffix(".reply.txt").read_text("utf-8"):
            return {"content": text}
    with suppress(OSError, ValueError, KeyError, TypeError):
        wanted = json.loads(stem.with_suffix(".reply.json").read_text("utf-8"))
        functions = [{"name": call["name"], "arguments": json.dumps(call["arguments"])} for call in wanted]
        calls = [{"id": f"call_{stem.name}_{n}", "type": "function", "function": f} for n, f in enumerate(functions)]
        return {"tool_calls": calls}
    return None


if __name__ == "__main__":
    with ModelByHand(Path(sys.argv[1])) as server, suppress(KeyboardInterrupt):
        print("".join(f"# {line}\n" for line in __doc__.splitlines()))
        print(f"LLM_BASE_URL={server.url}/v1\nLLM_MODEL={MODEL}")
        print("LLM_TIMEOUT_S=3600\nRESEARCH_TIMEOUT_S=36000", flush=True)
        threading.Event().wait()
