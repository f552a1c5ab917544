"""A scripted model. It keeps no state between requests, so a resumed run meets the same model."""

import json
import re


def call(name, **arguments):
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def calls(body, *wanted):
    return {"tool_calls": [{"id": f"call_{len(body['messages'])}_{n}"} | each for n, each in enumerate(wanted)]}


def tool_results(body):
    return "\n".join(m["content"] for m in body["messages"][1:] if m["role"] in ("tool", "user"))


def turn_of(body):
    return sum(message["role"] == "assistant" for message in body["messages"])


class Scholar:
    """Honest by default. Replace one of its roles, such as `write` or `judge`, to make it misbehave."""

    pages_to_read = 4
    opening = ""  # Words before each sentence that it writes. With any, no sentence is a copy, and the judge is asked.
    sub_queries = ("reopening", "history", "fares", "passengers", "repairs", "bicycles")

    def reply(self, body):
        system = body["messages"][0]["content"]
        roles = {
            "You check citations": self.judge,
            "You write from numbered sources": self.write,
            "You correct sentences": self.mend,
            "You give search words": self.translate,
            "You plan a research report": self.outline,
            "Plan a web search": self.plan,
            "Here is a question and what": self.follow_up,
        }
        role = (
            self.research
            if body.get("tools")
            else next((f for s, f in roles.items() if system.startswith(s)), self.answer)
        )
        reply = role(body)
        return {"content": reply} if isinstance(reply, str) else reply

    def research(self, body):
        """Search, read, take a note from each page, finish."""
        seen = tool_results(body)
        topic = re.search(r"Research this topic: (.*)", seen)[1]
        pages = re.findall(r"URL: (\S+)\n.*\n<web[_ ]content>\n.*\n\n(.+?[.。])(?:\s|$)", seen)
        if re.search("Saved|not saved", seen):
            return calls(body, call("synthesize_report", topic=topic))
        if pages:
            notes = [{"topic": "Facts", "finding": text, "source_url": url, "quote": text} for url, text in pages]
            return calls(body, *(call("save_note", confidence="high", **note) for note in notes))
        if urls := list(dict.fromkeys(re.findall(r"URL: (\S+)", seen))):
            return calls(body, *(call("read_url", url=url) for url in urls[: self.pages_to_read]))
        return calls(body, call("web_search", query=topic), call("web_search", query=f"{topic} history"))

    def write(self, body):
        """One sentence of each source, cited."""
        found = re.findall(
            r"(?m)^\[(\d+)\] .*\n(?:#.*\n+)?(?:Note \(\w+ confidence\): )?(.+?)[.。](?:\s|$)",
            body["messages"][1]["content"],
        )
        return "## Summary\n\n" + " ".join(f"{self.opening}{sentence} [{number}]." for number, sentence in found)

    def judge(self, body):
        """It agrees with a claim that it finds word for word, and objects to any other."""
        asked = json.loads(body["messages"][1]["content"])
        texts = {source["source"]: source["text"] for source in asked["sources"]}
        claims = [each | {"claim": each["claim"].removeprefix(self.opening)} for each in asked["claims"]]
        held = [(each, any(each["claim"].rstrip(".") in texts[n] for n in each["cites"])) for each in claims]
        verdicts = [
            {"id": each["id"], "verdict": "supported" if ok else "not_found", "quotes": [each["claim"]] * ok}
            for each, ok in held
        ]
        return json.dumps({"verdicts": verdicts})

    def mend(self, _):
        return '{"corrections": []}'

    def translate(self, _):
        return '{"claims": []}'

    def outline(self, body):
        topic = re.search(r"Topic: (.*)", body["messages"][1]["content"])[1]
        sections = [{"title": angle.title(), "questions": [f"{topic} {angle}?"]} for angle in self.sub_queries[:3]]
        return json.dumps({"title": f"About {topic}", "sections": sections})

    def plan(self, body):
        question = body["messages"][1]["content"]
        return f"```json\n{json.dumps({'queries': [f'{question} {angle}' for angle in self.sub_queries]})}\n```"

    def follow_up(self, _):
        return '{"queries": []}'

    def answer(self, body):
        return re.search(r"\[1\] .*\n(.+?)[.。]", body["messages"][1]["content"])[1] + " [1]."
