"""Each skill as an MCP prompt. The folder is read at every listing, so a new skill needs no restart."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fastmcp.prompts import Prompt

from scoutkit.errors import InputError
from scoutkit_research.skills import Skill, load_skill, skill_files
from scoutkit_serving.server import OnDemand


class SkillPrompts(OnDemand):
    def __init__(self, home: Path) -> None:
        super().__init__()
        self._home = home

    async def _list_prompts(self) -> Sequence[Prompt]:
        prompts = []
        for name in skill_files(self._home):
            with suppress(InputError):  # `research` says what is wrong with the file when the skill is asked for
                prompts.append(_prompt(load_skill(name, self._home)))
        return prompts


def _prompt(skill: Skill) -> Prompt:
    def ask(topic: str) -> str:
        arguments = json.dumps({"topic": topic, "skill": skill.name}, ensure_ascii=False)
        return (
            f"Call the research tool with {arguments}, and get_result until the report is ready. "
            f"Present it with its citations and any marks on them. The method it follows:\n\n{skill.text}"
        )

    return Prompt.from_function(ask, name=skill.name, description=skill.description)
