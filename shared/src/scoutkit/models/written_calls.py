"""Tool calls that a server failed to parse and left in the text, in each family of models' own markup."""

import re
from collections.abc import Sequence

from scoutkit.loose_json import Json, find_json, object_at, parse_json, text_at

# A tag after a backtick or within a sentence is being talked about, not used.
USED = r"(?<!`)(?<![^\W\d] )"
CALL_MARKUP = re.compile(
    rf"{USED}<(?:\w+:)?tool_call>(.*?)(?:</(?:\w+:)?tool_call>|\Z)|(<[｜|]+DSML[｜|]+.*)|{USED}\[TOOL_CALLS\](.*)",
    re.DOTALL,
)
# Qwen writes <function=name> and <parameter=name>; MiniMax and DeepSeek write <invoke name="name">.
_FUNCTION = re.compile(r'<(?:function=|[^\s<>/]{0,20}invoke name=")([\w.-]+)"?>')
_PARAMETER = re.compile(r'<[^\s<>/]{0,20}parameter(?:=| name=")([\w.-]+)[^<>]*>(.*?)(?:</[^<>]*parameter>|\Z)', re.S)
_GLM_PARAMETER = re.compile(r"<arg_key>([\w.-]+)</arg_key>\s*<arg_value>(.*?)(?:</arg_value>|\Z)", re.DOTALL)
_MISTRAL_CALL = re.compile(r"([\w.-]+)(?:\[ARGS\])?(\{.*)", re.DOTALL)


def written_calls(content: str, tools: Sequence[Json]) -> list[Json]:
    """In the shape of `tool_calls`. `tools` tells which arguments are text, since the markup does not."""
    blocks = [block for found in CALL_MARKUP.findall(content) for block in "".join(found).split("[TOOL_CALLS]")]
    return [{"function": call} for block in blocks for call in _calls_in(block.strip(), tools)]


def _calls_in(block: str, tools: Sequence[Json]) -> list[Json]:
    _, *parts = _FUNCTION.split(block)
    if parts and block.startswith("<"):
        return [
            _call(name, _PARAMETER.findall(rest), tools) for name, rest in zip(parts[::2], parts[1::2], strict=True)
        ]
    if glm := re.match(r"([\w.-]+)\s*(?:<arg_key>|\Z)", block):
        return [_call(glm[1], _GLM_PARAMETER.findall(block), tools)]
    if mistral := _MISTRAL_CALL.match(block):
        return [{"name": mistral[1], "arguments": mistral[2]}]
    found = find_json(block)
    return [call for call in (found if isinstance(found, list) else [found]) if text_at(call, "name")]


def _call(name: str, parameters: list[tuple[str, str]], tools: Sequence[Json]) -> Json:
    tool = next((tool for tool in tools if text_at(tool, "function", "name") == name), None)
    schemas = object_at(tool, "function", "parameters", "properties")
    arguments: Json = {}
    for key, text in parameters:
        value = None if text_at(schemas, key, "type") in ("string", "") else parse_json(text)
        arguments[key] = text.strip() if value is None else value
    return {"name": name, "arguments": arguments}
