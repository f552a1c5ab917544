"""A true copy of a sentence can still be false, by what stands around it in the source or in the draft."""

import pytest

from scoutkit_checks import Case, Document, examine, parse_draft
from scoutkit_checks.drafts.numbering import numbered_draft
from tests.support.checking import check_one, outcome

FREE = "Shipping is free for members."
MODELS = "## Model A\n\nThe housing is made of steel.\n\n## Model B\n\nThe housing is made of plastic.\n"


@pytest.mark.parametrize(
    ("claim", "page", "limit"),
    [
        (FREE, f"{FREE} This applies only to large orders.", "only to large orders"),
        (FREE, f"{FREE} Sale items are excluded.", "excluded"),
        (FREE, f"{FREE}^1\n\nWe ship daily.\n\n1. Except in Austria.", "Except in Austria"),
        (FREE, f"{FREE}[^1]\n\nWe ship daily.\n\n[^1]: Only in Austria.", "Only in Austria"),
        (FREE, f"One advert that we saw last year put it this way:\n\n> {FREE}", "One advert"),
        (FREE, f"## Terms of 2019 (superseded)\n\n{FREE}", "superseded"),
        ("Hunde sind im Garten erlaubt.", "Hunde sind im Garten erlaubt. Das gilt nicht für Kampfhunde.", "gilt nicht"),
        ("## Model B\n\nThe housing is made of steel.", MODELS, "plastic"),
    ],
)
def test_a_limited_sentence_does_not_pass_and_its_limit_is_shown(claim, page, limit):
    check = check_one(claim, page)
    assert check.verdict == "unchecked" and limit in check.passage


@pytest.mark.parametrize(
    ("claim", "page"),
    [
        (FREE, f"{FREE} This offer can only be found online."),
        (FREE, f"{FREE}[^1]\n\n[^1]: Annual report, page 4."),
        ("## Model A\n\nThe housing is made of steel.", MODELS),
        ("## Our Findings\n\nThe housing is made of steel.", MODELS),
    ],
)
def test_what_sets_no_limit_lets_a_copy_pass(claim, page):
    assert outcome(claim, page) == "matched"


@pytest.mark.parametrize(
    ("claim", "page"),
    [
        ("Do not run the pump dry.", "Never do any of the following:\n\n- Run the pump dry."),
        ("The motor does not need oil every month.", "The motor needs oil every month. That is wrong."),
    ],
)
def test_denying_what_the_source_denies_is_no_fault(claim, page):
    assert outcome(claim, page) == "unchecked"


def test_a_difference_of_two_figures_is_not_refuted_by_one_of_them():
    assert outcome("Sales rose by 15 million EUR.", "Sales rose from 40 to 55 million EUR.") == "unsupported"


@pytest.mark.parametrize("text", ["The os.O_TMPFILE flag is used.", "The shell's $? holds it.", "使用 $? 得到状态。"])
def test_a_stop_inside_a_name_ends_no_sentence(text):
    assert [claim.text for claim in parse_draft(text).claims] == [text]


def test_a_footnote_of_the_authors_own_stays_in_the_draft():
    draft = numbered_draft("It is cheap.[^a]\n\n[^a]: Nobody pays the fee.", lambda _: None)
    assert parse_draft(draft).claims[-1].text == "Nobody pays the fee."


def test_a_cited_row_is_the_quote_and_nothing_needless_stands_beside_it():
    table = "| Command | Effect |\n|---|---|\n| prune | Drops unused packages |\n| list | Names the rest |"
    page = f"# Commands\n\n{table}\n\n# Tips\n\nAt night, prune drops unused packages quickly."
    [claim] = parse_draft("Use prune for unused packages.").claims
    [finding] = examine(Document(1, page), [(claim, table)])
    check = Case(claim, {1: finding}).check(1, "")
    assert check.quote == "Command: prune — Effect: Drops unused packages" and "At night" not in check.passage


def test_one_word_in_common_does_not_lend_a_citation():
    claim = parse_draft("Both differ in defaults. The name is main [1].").claims[0]
    [finding] = examine(Document(1, "Both are files.\n\nThey differ.\n\nThe name defaults to main."), [(claim, "")])
    assert Case(claim, {1: finding}).is_on_another_matter


@pytest.mark.parametrize(
    ("claim", "page"),
    [
        (r"The pump reads sys.\_\_stdin\_\_ at the start.", "The pump reads `sys.__stdin__` at the start."),
        ("The pump runs all night.", "The pump runs all night. The default is false."),
        ("The pump runs all night.", "The pump runs all night. This is safe, since it does not get hot."),
        ("The pump runs all night.", "Notes:\n\n- The pump runs all night."),
        ("The pump runs all night.", "The pump runs all night. This means that you need not restart it."),
        (
            "Gives the depth of the well.",
            "| Use | Safe |\n|---|---|\n| `f` ( `x` ) Gives the depth of the well. | Yes |",
        ),
    ],
)
def test_a_copy_passes_beside_what_sets_no_limit(claim, page):
    assert check_one(claim, page).verdict == "matched"


def test_a_copy_that_names_another_entry_is_still_its_own_quote():
    said = "When the pump fails, `sound_alarm()` is called."
    page = f"run_pump(speed)\n\n{said} All faults count except a leak.\n\nsound_alarm()\n\nRings the bell."
    check = check_one(said, page)
    assert check.verdict == "unchecked" and "When the pump fails" in check.quote
