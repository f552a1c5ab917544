"""A small web on loopback: pages, and a search engine over them that the vendors' stand-ins share."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from html import escape

from tests.support.loopback import Loopback, Reply

SNIPPET_CHARS = 300


@dataclass(frozen=True)
class Document:
    title: str
    text: str
    date: str = ""


FERRY_PAGES = [
    Document(
        "Harbor ferry notice",
        "The Lindholm ferry reopens on 4 January after repairs to the northern pier. "
        "The crossing takes 25 minutes in calm weather.\n"
        "The repairs to the pier cost 3.5 million euros. Bicycles are not allowed on the upper deck.",
        "2026-12-19",
    ),
    Document(
        "History of the Lindholm ferry",
        "The Lindholm ferry was founded in 1887 by Marta Eklund. Its first boat burned coal.\n"
        "The ferry carried 410,000 passengers in 2019. An electric boat joined the fleet in 2021.",
        "2019-03-02",
    ),
    Document(
        "Ferry fares",
        "A single ticket on the Lindholm ferry costs 6 euros. Children under seven travel free of charge.\n"
        "Season tickets are sold at the harbor office. Dogs must stay on a lead during the crossing.",
    ),
    Document(
        "Island traffic survey",
        "The ferry carried 380,000 passengers in 2019. Most travellers on the Lindholm ferry are commuters.\n"
        "The survey was run by the island council over twelve weeks of counting at both piers.",
        "2020-06-10",
    ),
]


class Library(Loopback):
    """Serves document `n` at `/page/n`, and search results for searx at `/hits?q=`."""

    def __init__(self, documents=FERRY_PAGES):
        super().__init__()
        self.documents = list(documents)
        self.latency_s = 0
        self.robots = ""
        self.gone = set()
        self._index()

    def put(self, number, document):
        """In place of another, also for searches."""
        self.documents[number] = document
        self._index()

    def _index(self):
        self._postings = defaultdict(dict)
        self._lengths = []
        for number, document in enumerate(self.documents):
            words = words_of(f"{document.title} {document.text}")
            self._lengths.append(len(words))
            for word, count in Counter(words).items():
                self._postings[word][number] = count

    def address(self, number):
        return f"{self.url}/page/{number}"

    @property
    def pages_served(self):
        return [request.path for request in self.requests if request.path.startswith("/page/")]

    def search(self, query, count=10):
        """BM25, written apart from the product's so that it cannot flatter it."""
        mean_length, scores = sum(self._lengths) / max(1, len(self._lengths)), Counter()
        for word in dict.fromkeys(words_of(re.sub(r"\b(site|after|before):\S+", "", query))):
            postings = self._postings.get(word, {})
            rarity = math.log(1 + (len(self._lengths) - len(postings) + 0.5) / (len(postings) + 0.5))
            for number, n in postings.items():
                scores[number] += rarity * n * 2.2 / (n + 1.2 * (0.25 + 0.75 * self._lengths[number] / mean_length))
        return [self._hit(number, query) for number, _ in scores.most_common(count)]

    def handle(self, request):
        if request.path == "/hits":
            return Reply({"hits": self.search(request.query["q"])})
        if request.path == "/robots.txt":
            return Reply(self.robots.encode(), headers={"Content-Type": "text/plain"})
        found = re.fullmatch(r"/page/(\d+)", request.path)
        if not found or int(found[1]) in self.gone or int(found[1]) >= len(self.documents):
            return Reply("Not found", 404)
        self.pause(self.latency_s)
        document = self.documents[int(found[1])]
        title, body = escape(document.title), "".join(f"<p>{escape(line)}</p>" for line in document.text.split("\n"))
        return Reply(f"<html><head><title>{title}</title></head><body><article>{body}</article></body></html>")

    def snippet(self, document, query):
        return document.text

    def _hit(self, number, query):
        document = self.documents[number]
        snippet = " ".join(self.snippet(document, query).split())[:SNIPPET_CHARS]
        return {"url": self.address(number), "title": document.title, "text": snippet, "date": document.date}


def words_of(text):
    return re.findall(r"[\u4e00-\u9fff]|\w+", text.lower())
