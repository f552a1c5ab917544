"""XML, as written, since its tags carry its meaning."""

import re

from scoutkit.reading.documents.format import HTML_START, PREAMBLE, Document, Format
from scoutkit.reading.documents.result import Extracted

_START = re.compile(r"\s*<\?xml\s|" + PREAMBLE + r"<(?:rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]", re.DOTALL)


def _recognises(document: Document) -> bool:
    head, declared = document.head, document.declared_type
    if HTML_START.match(head) or ("html" in declared and HTML_START.search(head[:1000])):
        return False
    is_declared = declared.endswith("xml") and "html" not in declared and head.lstrip().startswith("<")
    return is_declared or bool(_START.match(head))


FORMAT = Format("XML", "application/xml", _recognises, lambda document: [Extracted(document.text, is_markdown=False)])
