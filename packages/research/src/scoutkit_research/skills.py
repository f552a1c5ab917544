"""Skills: ways of researching, as Markdown. Those in `SCOUTKIT_HOME/skills` win over built-in ones."""

import re
from dataclasses import dataclass
from pathlib import Path

from scoutkit.errors import InputError
from scoutkit.loose_json import text_at
from scoutkit.text.files import read_text_file
from scoutkit.text.lines import one_line

MAX_SKILL_CHARS = 20_000
_BUILT_IN = Path(__file__).parent / "built_in_skills"
_IN_A_FOLDER = ("SKILL.md", "Skill.md", "skill.md")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    text: str


def skill_files(home: Path) -> dict[str, Path]:
    """By name. A skill is `NAME.md`, or `NAME/SKILL.md`."""
    files = {}
    for folder in (_BUILT_IN, home / "skills"):
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            continue
        for path in paths:
            # Notepad saves "name.md" as "name.md.txt".
            if found := re.fullmatch(r"([^.~].*?)(?:\.md|\.markdown|\.txt)+", path.name, re.IGNORECASE):
                files[_plain_name(found[1])] = path
            elif inner := next(filter(Path.is_file, (path / name for name in _IN_A_FOLDER)), None):
                files[_plain_name(path.name)] = inner
    return files


def load_skill(name: str, home: Path) -> Skill:
    files = skill_files(home)
    name = _plain_name(name.strip().removesuffix(".md"))
    if name not in files:
        raise InputError(
            f"There is no skill {name[:60]!r}. Use one of: {', '.join(files)}; or add {home / 'skills'}/NAME.md."
        )
    whole = read_text_file(files[name])
    head = _FRONT_MATTER.match(whole)
    text = whole[head.end() if head else 0 :].strip()
    if not 0 < len(text) <= MAX_SKILL_CHARS:
        raise InputError(f"{files[name]} has {len(text):,} characters of text. A skill needs 1 to {MAX_SKILL_CHARS:,}.")
    description = _description(head[1] if head else "") or text.partition("\n")[0]
    return Skill(name, one_line(description, 200).strip("#\"' "), text)


def _description(front_matter: str) -> str:
    import yaml  # type: ignore[import-untyped]

    try:
        return text_at(yaml.safe_load(front_matter), "description").strip()
    except yaml.YAMLError:
        return ""  # the skill itself is still good, and its first line describes it


def _plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().lower())
