"""A web with planted facts, a third of them a second hop away, and a scripted model that researches it."""

import json
import random
import re

from tests.standins.model import Scholar, call, calls, turn_of
from tests.support.library import Document

TOPIC = "Orrin island"
THEMES = [
    "ferries",
    "lighthouse",
    "orchards",
    "schools",
    "quarry",
    "fishing",
    "railway",
    "weaving",
    "brewery",
    "hospital",
    "airfield",
    "library",
]
_FACT = re.compile(r"[^.\n]* (?:employed|recorded|owned|counted) \d[^.\n]*")
_SYLLABLES = ["ba", "del", "fi", "gor", "hal", "ki", "lun", "mar", "nes", "os", "pel", "ruv", "sa", "tor", "vik"]


def planted_web(pages=2000, seed=0):
    """The documents, and the 40 facts: 27 on pages about the topic, and 13 on pages that only those name."""
    chance = random.Random(seed)
    names = chance.sample([(a + b + c).title() for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES], 400)
    figures = iter(chance.sample(range(1000, 99_999), 4 * pages))

    def about(place, theme, count, trusts):
        verbs = ("employed {} people", "recorded {} visitors", "owned {} tools")[:count]
        said = [f"The {place} {theme} {verb.format(next(figures))}" for verb in verbs]
        kept = [f"Its older books went to the {trust} Trust" for trust in trusts]
        return said, Document(f"{place} island {theme}", ". ".join([*said, *kept, "The wind was strong that year."]))

    documents, facts = [Document(f"{TOPIC}: a guide to {TOPIC}", f"Subjects on {TOPIC}: {', '.join(THEMES)}.")], []
    for number, theme in enumerate(THEMES):
        trusts = [names.pop() for _ in range(2 if not number else 1)]
        said, page = about("Orrin", theme, 3 if number < 3 else 2, trusts)
        hidden = [f"The {trust} Trust counted {next(figures)} ledgers" for trust in trusts]
        documents += [
            page,
            *(Document(f"{trust} Trust", f"{fact}.") for trust, fact in zip(trusts, hidden, strict=True)),
        ]
        facts += said + hidden
        # Chatter with the same words, which sometimes outranks the page that has the facts.
        for _ in range(3):
            words = " ".join(
                chance.choices(["nice", "trip", "rain", "photos", "lovely", "again"], k=chance.randint(5, 90))
            )
            documents.append(
                Document(f"{names.pop()} on Orrin island {theme}", f"We saw the {theme} of Orrin, {words}.")
            )
    while len(documents) < pages:
        documents.append(about(chance.choice(names), chance.choice(THEMES), 2, [])[1])
    return documents, facts


class Diligent(Scholar):
    """It knows no fact and no address. It keeps to the number of pages that its prompt asks for."""

    def outline(self, body):
        most = int(re.search(r"to (\d) sections", body["messages"][0]["content"])[1])
        themes = re.search(r"Subjects on .*?: (.*)\.", body["messages"][1]["content"])[1].split(", ")
        parts = [themes[first::most] for first in range(most)]
        sections = [{"title": part[0].title(), "questions": [f"{TOPIC} {theme}?" for theme in part]} for part in parts]
        return json.dumps({"title": "Life on Orrin", "sections": sections})

    def research(self, body):
        """Search, read, note and search for new names, read those, note and finish."""
        system, task, *rest = body["messages"]
        last = max((at for at, message in enumerate(rest) if message["role"] == "assistant"), default=0)
        fresh = [message["content"] for message in rest[last:] if message["role"] == "tool"]
        most = int(re.search(r"-(\d+) pages read", system["content"])[1])
        questions = re.findall(r"(?m)^(Q\d+): (.*)", task["content"])
        notes = [
            call(
                "save_note", topic=_label(text, questions), finding=fact, source_url=url, quote=fact, confidence="high"
            )
            for text in fresh
            for url in re.findall(r"^Source \[\d+\], URL: (\S+)", text)
            for fact in map(str.strip, _FACT.findall(text))
        ]
        unread = [
            [url for url in re.findall(r"(?m)^URL: (\S+)", text) if f"{url}\n" not in task["content"]] for text in fresh
        ]
        by_rank = list(dict.fromkeys(urls[rank] for rank in range(8) for urls in unread if rank < len(urls)))
        trusts = [call("web_search", query=name) for name in re.findall(r"went to the (\w+ Trust)", "".join(fresh))]
        turns = [
            [call("web_search", query=text) for _, text in questions or [("", TOPIC)]],
            [call("read_url", url=url) for url in by_rank[: min(10, (most + 1) // 2)]],
            notes + trusts,
            [call("read_url", url=urls[0]) for urls in unread if urls][: most // 2],
        ]
        wanted = turns[turn_of(body)] if turn_of(body) < len(turns) else []
        return calls(body, *(wanted or [*notes, call("synthesize_report"), call("synthesize_report")]))

    def write(self, body):
        """Every note that it is shown, cited. A summary repeats the report's first sentence."""
        shown = body["messages"][1]["content"]
        if "Write its summary" in shown:
            return re.search(r"Here is the report:.*?\n\n(.*?\]\.)", shown, re.DOTALL)[1]
        sentences, number = [], 0
        for line in shown.split("\n"):
            number = int(found[1]) if (found := re.match(r"\[(\d+)\] ", line)) else number
            sentences += [f"{fact} [{number}]." for fact in re.findall(r"^Note \(\w+ confidence\): (.*)", line)]
        return " ".join(sentences)


def _label(page, questions):
    return next((label for label, text in questions if text.split()[-1].strip("?") in page), "Trusts")
