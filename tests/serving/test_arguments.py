import pytest

from scoutkit import InputError
from scoutkit_serving.arguments import fit_arguments

SCHEMA = {
    "required": ["query"],
    "properties": {
        "query": {"type": "string"},
        "maxResults": {"type": "integer"},
        "enrich_mimo": {"type": "boolean"},
        "format": {"type": "string", "enum": ["markdown", "json"]},
        "sites": {"type": "string"},
        "topics": {"type": "array", "items": {"type": "string"}},
    },
}


@pytest.mark.parametrize(
    ("sent", "fitted"),
    [
        ({"max_results": " 10,000 ", "enrichMimo": True}, {"maxResults": "10000", "enrich_mimo": True}),
        ({"max_results": 3, "maxResults": 3}, {"maxResults": 3}),
        ({"maxResults": "", "format": None, "sites": "null", "topics": [], "other": None}, {}),
        ({"format": "JSON"}, {"format": "json"}),
        ({"sites": ["a.org", "b.org"]}, {"sites": "a.org,b.org"}),
        ({"sites": {"city": "武汉"}}, {"sites": '{"city": "武汉"}'}),
        ({"topics": '["a", 1984]'}, {"topics": ["a", "1984"]}),
        ({"topics": "a, b\n\nc"}, {"topics": ["a, b", "c"]}),
        ({"query": 1984}, {"query": "1984"}),
        ({"query": "null"}, {"query": "null"}),
    ],
)
def test_arguments_as_clients_send_them(sent, fitted):
    assert fit_arguments({"query": "q"} | sent, SCHEMA) == {"query": "q"} | fitted


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"query": None}, "required argument `query`"),
        ({"query": "q", "count": 3}, "Unknown argument `count`. This tool takes: query, maxResults"),
        ({"query": "q", "max_results": 3, "maxResults": 4}, "`maxResults` was given twice"),
    ],
)
def test_a_bad_argument_is_named(sent, message):
    with pytest.raises(InputError, match=message):
        fit_arguments(sent, SCHEMA)


def test_null_and_undefined_are_words_in_free_text():
    schema = {"properties": {"query": {"type": "string"}, "cursor": {"type": "string"}}}
    assert fit_arguments({"query": "undefined", "cursor": "undefined"}, schema) == {"query": "undefined"}
