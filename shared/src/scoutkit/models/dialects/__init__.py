"""The APIs through which a model can be asked. Each is one file, and one entry in `DIALECTS`."""

from scoutkit.models.dialects.anthropic import Anthropic
from scoutkit.models.dialects.chat_completions import ChatCompletions
from scoutkit.models.dialects.dialect import Dialect
from scoutkit.models.dialects.ollama import Ollama
from scoutkit.models.dialects.responses import Responses

DIALECTS: dict[str, type[Dialect]] = {each.name: each for each in (ChatCompletions, Responses, Anthropic, Ollama)}
