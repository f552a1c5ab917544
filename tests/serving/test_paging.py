import pytest

from scoutkit import InputError
from scoutkit.limits import MAX_RESULT_CHARS
from scoutkit_tools.paging import page_of, to_json


def test_every_page_of_a_long_object_is_an_object_and_they_add_up():
    result = {
        "report": 'A "long" line.\n' * 6000,
        "notes": [{"n": n, "text": "x" * 300} for n in range(300)],
        "turns": 4,
    }
    pages = [page_of(result, "job", 0)[0]]
    while "next_start" in pages[-1]:
        pages.append(page_of(result, "job", pages[-1]["next_start"])[0])
    assert pages[0].keys() >= result.keys() and pages[0]["turns"] == 4
    assert "".join(page.get("report", "") for page in pages) == result["report"]
    assert [note for page in pages for note in page.get("notes", ())] == result["notes"]
    assert max(len(to_json(page)) for page in pages) < MAX_RESULT_CHARS


@pytest.mark.parametrize("start", [-1, 99])
def test_a_start_outside_the_result_is_refused(start):
    with pytest.raises(InputError, match="`start`"):
        page_of("short", "job", start)
