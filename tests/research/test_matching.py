import pytest

from scoutkit.text.sentences import split_sentences
from scoutkit_research.checks.matching import match_claim
from scoutkit_research.checks.source_text import SourceText

PAGE = SourceText(
    "# Ferry\n\nThe **Lindholm ferry** was founded in 1887 by [Marta Eklund](https://example.org/m).[3] "
    "It carried 3,512,000 passengers in 2019. Repairs cost €3.5 million. Twelve boats sail daily.\n\n"
    "Bicycles are not allowed on the upper deck. Ticket sales increased during the winter season. "
    "The pier reopened on 2026-01-04. Bergen is the home port of the fleet. A museum opened in 1950. "
    'The captain said "the old boat never failed us once" at the launch.'
)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("The Lindholm ferry was founded in 1887 by Marta Eklund.", "matched"),
        ("Marta Eklund founded the ferry in 1887.", "matched"),
        ("It carried 3.5 million passengers in 2019.", "matched"),
        ("It carried 3 512 000 passengers in 2019.", "matched"),
        ("Repairs cost €3,500,000.", "matched"),
        ("12 boats sail daily.", "matched"),
        ("The pier reopened on 4 January 2026.", "matched"),
        ("The captain said “The old boat never failed us once”.", "matched"),
        ("The Lindholm ferry was founded in 1888 by Marta Eklund.", "unsupported"),
        ("It carried 3.7 million passengers in 2019.", "unsupported"),
        ("Repairs cost €3.5 billion.", "unsupported"),
        ('The captain said "the old boat always failed us" at the launch.', "unsupported"),
        ("Volcanic soil suits coffee plants.", "unsupported"),
        ("The Lindholm ferry was founded in 1950 by Marta Eklund.", "doubtful"),
        ("The Lindholm ferry was founded in 1887 by Anna Eklund.", "doubtful"),
        ("Oslo is the home port of the fleet.", "doubtful"),
        ("The ferry sank.", "doubtful"),
        ("Repairs cost $3.5 million.", "doubtful"),
        ("Fifteen boats sail daily.", "doubtful"),
        ("The pier reopened on 4 March 2026.", "doubtful"),
        ("Bicycles are allowed on the upper deck.", "doubtful"),
        ("The Lindholm ferry was not founded by Marta Eklund.", "doubtful"),
        ("Ticket sales decreased during the winter season.", "doubtful"),
        ("Паром был основан в 1887 году.", "unchecked"),
        ("El transbordador fue fundado en 1887 por una mujer de la isla.", "unchecked"),
        ("渡轮在2019年运送了351万名乘客。", "unchecked"),
        ("Паром был основан в 1901 году.", "unsupported"),
    ],
)
def test_verdicts_by_code(claim, verdict):
    assert match_claim(claim, [PAGE]).verdict == verdict


RULES = SourceText(
    "## Berths\n\nA fixed berth is paid for when it is booked. A floating berth is paid for when the boat leaves. "
    "A berth cannot be sublet to another owner. Guests can have floating berths. "
    "A skipper cannot enter a private pier, except the fuel pier. "
    "Increasing the deposit reduces the needless bookings of berths.\n\n## Notes\n\nThe crane lifts masts.\n\n"
    + "\n\n".join(f"Locker {name} holds {thing}." for name in "ABCDEFGHIJ" for thing in ("flags", "oars", "paint"))
)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("One berth may be passed on to another owner.", "doubtful"),
        ("Guests do not qualify for floating berths.", "doubtful"),
        ("Each fixed berth gets paid for when the boat leaves.", "doubtful"),
        ("The crane lifts guests' oars and paint.", "doubtful"),
        ("The fuel pier is the one private pier that a skipper may enter.", "matched"),
        ("Raising the deposit cuts the needless bookings of berths.", "matched"),
        ("No berth can be sublet to another owner.", "matched"),
    ],
)
def test_claims_in_the_writers_own_words(claim, verdict):
    assert match_claim(claim, [RULES]).verdict == verdict


def test_a_main_heading_called_notes_is_a_section():
    assert match_claim("The crane lifts masts.", [RULES]).section == "Notes"


def test_chinese_claims_are_matched_against_chinese_pages():
    page = SourceText("林霍尔姆渡轮于1887年创立。上层甲板不允许携带自行车。")
    verdicts = [match_claim(claim, [page]).verdict for claim in ("渡轮于1887年创立。", "上层甲板允许携带自行车。")]
    assert verdicts == ["matched", "doubtful"]


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("allowed on the upper deck", "Bicycles are not allowed on the upper deck."),
        ("lindholm  ferry was founded … by Marta Eklund", "The Lindholm ferry was founded in 1887 by Marta Eklund."),
        ("The ferry was founded in 1887", "The Lindholm ferry was founded in 1887 by Marta Eklund."),
        ("Bicycles are allowed on the upper deck", ""),
        ("Repairs cost €35 million", ""),
        ("The ferry sank in a storm", ""),
        ("ferry", ""),
    ],
)
def test_a_quote_is_found_with_its_whole_sentence_or_not_at_all(quote, found):
    assert PAGE.find_quote(quote) == found


def test_sentences_keep_their_marks_and_abbreviations():
    text = "Dr. Eklund paid 3.5 million, e.g. in gold.[1] It sank [2]. 它沉了。[3]好。 J. Smith left"
    expected = ["Dr. Eklund paid 3.5 million, e.g. in gold.[1]", "It sank [2].", "它沉了。[3]", "好。", "J. Smith left"]
    assert split_sentences(text) == expected
