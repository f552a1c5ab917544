"""Code passes only a near copy, accuses only over a difference that it can name, and leaves the rest to a reader."""

import pytest

from scoutkit.text.quotes import find_quote
from scoutkit.text.sentences import split_sentences
from tests.support.checking import check_one, outcome

PAGE = (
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
        ("The Lindholm ferry was founded in 1887.", "matched"),
        ("It carried 3 512 000 passengers in 2019.", "matched"),
        ("In 2019, it carried 3,512,000 passengers.", "matched"),
        ("Repairs cost 3,500,000 euros.", "matched"),
        ("12 boats sail daily.", "matched"),
        ("The pier reopened on January 4, 2026.", "matched"),
        ("Bicycles aren't allowed on the upper deck.", "matched"),
        ("The captain said “The old boat never failed us once” at the launch.", "matched"),
        ("Marta Eklund founded the ferry in 1887.", "unchecked"),
        ("It carried 3.5 million passengers in 2019.", "unchecked"),
        ("The ferry sank.", "unchecked"),
        ("Ticket sales decreased during the winter season.", "unchecked"),
        ("The Lindholm ferry was founded in 1888 by Marta Eklund.", "contradicted"),
        ("The Lindholm ferry was founded in 1890 by Marta Eklund.", "contradicted"),
        ("The Lindholm ferry was founded in 1950 by Marta Eklund.", "contradicted"),
        ("The ferry was founded in 1901.", "contradicted"),
        ("It carried 3.7 million passengers in 2019.", "contradicted"),
        ("Repairs cost €3.5 billion.", "contradicted"),
        ("Repairs cost $3.5 million.", "contradicted"),
        ("Fifteen boats sail daily.", "contradicted"),
        ("The fleet has 77 sails.", "unsupported"),
        ('The captain said "the old boat sank on its first day".', "unsupported"),
        ("Volcanic soil suits coffee plants.", "unsupported"),
        ("The Lindholm ferry was founded in 1887 by Anna Eklund.", "doubtful"),
        ("Oslo is the home port of the fleet.", "doubtful"),
        ("The pier reopened on 4 March 2026.", "doubtful"),
        ("Bicycles are allowed on the upper deck.", "doubtful"),
        ("The Lindholm ferry was not founded in 1887.", "doubtful"),
        ("Паром был основан в 1887 году.", "unchecked"),
        ("El transbordador fue fundado en 1887 por una mujer de la isla.", "unchecked"),
        ("渡轮在2019年运送了351万名乘客。", "unchecked"),
        ("Паром был основан в 1901 году.", "unsupported"),
    ],
)
def test_verdicts_by_code(claim, verdict):
    assert outcome(claim, PAGE) == verdict


@pytest.mark.parametrize(
    ("source", "claim", "verdict"),
    [
        ("The low was -12 °C that night.", "The low was 12 °C that night.", "contradicted"),
        ("The fund returned −8% last year.", "The fund returned 8% last year.", "contradicted"),
        ("The boat was built in Austria.", "The boat was built in Australia.", "doubtful"),
        ("The drug treats hypertension in adults.", "The drug treats hyperthyroidism in adults.", "unchecked"),
        ("The tool needs Python 3.10 or later.", "The tool needs Python 3.1 or later.", "contradicted"),
        ("It was fixed in version 1.2.10.", "It was fixed in version 12.1.0.", "contradicted"),
        ("The line bought new boats in March.", "The line bought 3 new boats.", "unsupported"),
        ("The ship has 12 cabins and 7 crew members.", "The ship has about 84 cabins.", "contradicted"),
        ("Il traghetto non trasporta automobili.", "Il traghetto trasporta automobili.", "doubtful"),
        ("De veerboot vervoert geen auto's.", "De veerboot vervoert auto's.", "doubtful"),
        ("A balsa não transporta carros.", "A balsa transporta carros.", "doubtful"),
        ("Prom nigdy przewozi samochody.", "Prom przewozi samochody.", "unchecked"),
        ("It is a myth that the ferry runs on coal.", "The ferry runs on coal.", "doubtful"),
        ("The board may close the pier.", "The board will close the pier.", "doubtful"),
        ("The board closed the pier.", "The board closes the pier.", "unchecked"),
        ("The file is replaced silently on Unix.", "The file is replaced silently.", "unchecked"),
        ("The file is replaced; but only if it is empty.", "The file is replaced.", "unchecked"),
        ("The ferry runs on coal. This is false.", "The ferry runs on coal.", "unchecked"),
        ("Dogs travel free. However, they pay in summer.", "Dogs travel free.", "unchecked"),
        ("## Myths\n\nThe ferry runs on coal.", "The ferry runs on coal.", "unchecked"),
        ("On Windows:\n\n- The file is locked.", "The file is locked.", "unchecked"),
        (
            "Dogs may be brought aboard the ferry\n\nonly on Sundays.",
            "Dogs may be brought aboard the ferry.",
            "unchecked",
        ),
        ("~~Cats are free. Dogs are barred. Owls pay.~~", "Dogs are barred.", "doubtful"),
        ("The limit is x < 5 here.", "The limit is x > 5 here.", "unchecked"),
        ("Pass `-r` to copy a whole tree.", "Pass `-R` to copy a whole tree.", "doubtful"),
        ("The link carries 10 Mb each second.", "The link carries 10 MB each second.", "contradicted"),
        ("The dose is 40 µg per litre.", "The dose is 40 mg per litre.", "contradicted"),
        ("The pilot guides the captain.", "The captain guides the pilot.", "unchecked"),
        ("The boat takes 240 passengers.", "The boat takes two hundred and forty passengers.", "matched"),
        ("Das Boot fasst 240 Leute und ist neu.", "Das Boot fasst zweihundertvierzig Leute und ist neu.", "matched"),
        (
            "Die Fähre fährt am 3. Oktober nicht aus dem Hafen.",
            "Die Fähre fährt am 3. Oktober nicht aus dem Hafen.",
            "matched",
        ),
        ("Note that the pier is shut, because it is old.", "The pier is shut.", "matched"),
        ("The crate is 2*3*4 metres in size.", "The crate is 2*3*4 metres in size.", "matched"),
        ("Die Fähre ist seit Jahren nicht mehr im Dienst.", "Le bac ne circule plus depuis des années.", "unchecked"),
        ("Prom nie kursuje już od wielu lat i jest w muzeum.", "The ferry has been idle for years.", "unchecked"),
        ("电站共有6台机组。", "电站共有六台机组。", "matched"),
        ("电站共有6台机组。", "电站共有八台机组。", "contradicted"),
        ("电站总装机容量为四千一百千瓦。", "电站总装机容量为4100千瓦。", "matched"),
        ("电站总装机容量为四千一百千瓦。", "电站总装机容量为五千千瓦。", "contradicted"),
        ("该电站是中国最大的潮汐电站。", "该电站是中国最小的潮汐电站。", "unchecked"),
        ("上层甲板不允许携带自行车。", "上层甲板允许携带自行车。", "doubtful"),
    ],
)
def test_one_sentence_against_another(source, claim, verdict):
    assert outcome(claim, source) == verdict


MANUAL = """## Limits

`dock_timeout` (`integer`)

How long a boat may wait for a berth. The default is one minute.

`max_boats_per_pier` (`integer`)

The shared table tracks boats. The default is 64. This parameter can only be set at dawn.

`max_ropes_per_boat` (`integer`)

Bounds the ropes. The default is 8.

## Modes

Fast Sailing is the default mode of the harbour. Night mode behaves like Storm mode.
The port handled 4,180 boats in 2019 and 5,016 boats in 2020. The pier is 2 km long.

| Mode | Lights | Horn |
|---|---|---|
| Night | Possible | Not possible |
| Storm | Not possible | Possible |

|  |  |
|---|---|
| Berth | A place where a boat lies. |
| Buoy | A float that marks a channel. |
"""


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("The default of `max_boats_per_pier` is 64.", "matched"),
        ("`max_boats_per_pier` can only be set at dawn.", "matched"),
        ("`max_ropes_per_boat` bounds the ropes.", "matched"),
        ("| Mode | Horn |\n|---|---|\n| Night | Not possible [1] |", "matched"),
        ("| Mode | Horn |\n|---|---|\n| Night | Possible [1] |", "doubtful"),
        ("The default of `max_ropes_per_boat` is 64.", "contradicted"),
        ("The port handled 5,016 boats in 2019 and 4,180 boats in 2020.", "contradicted"),
        ("The port handled 9,196 boats in total.", "unsupported"),
        ("The port handled about 4,200 boats in 2019.", "unchecked"),
        ("`dock_timeout` can only be set at dawn.", "unchecked"),
        ("`max_ropes_per_boat` is old. It can only be set at dawn.", "unchecked"),
        ("Storm mode behaves like Night mode.", "unchecked"),
        ("The two modes are Storm mode and Night mode.", "unchecked"),
        ("In Night mode the horn is possible.", "unchecked"),
    ],
)
def test_a_manuals_entries_and_tables(claim, verdict):
    assert outcome(claim, MANUAL) == verdict


def test_a_conversion_is_shown():
    check = check_one("The pier is 2,000 metres long.", MANUAL)
    assert (check.verdict, check.derivation) == ("matched", "2 km = 2,000 metres")


def test_a_passage_has_its_headings_its_table_heads_and_the_exception_after_it():
    assert (
        "\nMode: Night — Lights: Possible; Horn: Not possible" in check_one("At night the horn sounds.", MANUAL).passage
    )
    assert check_one("A buoy floats to mark a channel.", MANUAL).quote == "Buoy — A float that marks a channel."
    page = "# Rules\n\n## Dogs\n\nDogs travel free of charge.\n\nHowever, July is another matter.\n\nOars are kept dry."
    passage = check_one("A dog pays no charge to travel.", page).passage
    assert "[Rules > Dogs]\nDogs travel free of charge.\nHowever, July is another matter." in passage
    assert "Oars" not in passage


def test_the_reason_of_an_unchecked_near_copy_names_the_words_that_differ():
    reason = check_one("Ticket sales decreased during the winter season.", PAGE).reason
    assert reason == 'the source has "increased" for "decreased"'
    reason = check_one("Ticket sales increased during the ferry’s winter season.", PAGE).reason
    assert reason == 'the claim adds "ferry\'s"'


def test_plain_text_is_never_read_as_markdown():
    page = "The crate is 120*60*75 cm. Call *args and *rest last."
    assert outcome("The crate is 1206075 cm.", page, is_plain=True) in ("unsupported", "contradicted")
    assert check_one("Call args and rest last.", page, is_plain=True).quote == "Call *args and *rest last."


def test_a_quote_is_not_padded_and_keeps_its_subscripts():
    page = "The first argument is `sys.argv[1]`.[4] The first boat is red. Arguments are strings."
    assert check_one("The first argument is `sys.argv[1]`.", page).quote == "The first argument is sys.argv[1]."


def test_a_main_heading_called_notes_is_a_section():
    assert (
        check_one("The crane lifts masts.", "## Berths\n\nPay first.\n\n## Notes\n\nThe crane lifts masts.").section
        == "Notes"
    )


FOUNDED = "The Lindholm ferry was founded in 1887 by Marta Eklund."


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("allowed on the upper deck", "Bicycles are not allowed on the upper deck."),
        ("lindholm  ferry was founded … by Marta Eklund", FOUNDED),
        ("Bicycles are allowed on the upper deck", ""),
        ("Repairs cost €35 million", ""),
        ("The ferry sank in a storm", ""),
        ("ferry", ""),
    ],
)
def test_a_quote_is_found_with_its_whole_sentence_or_not_at_all(quote, found):
    assert (
        find_quote(quote, [FOUNDED, "Repairs cost €3.5 million.", "Bicycles are not allowed on the upper deck."])
        == found
    )


def test_sentences_keep_their_marks_and_abbreviations():
    text = "Dr. Eklund paid 3.5 million, e.g. in gold.[1] It sank [2]. 它沉了。[3]好。 **So.** J. Smith left. [3.2] Why"
    expected = ["Dr. Eklund paid 3.5 million, e.g. in gold.[1]", "It sank [2].", "它沉了。[3]", "好。", "**So.**"]
    assert split_sentences(text) == [*expected, "J. Smith left. [3.2]", "Why"]


def test_the_quote_comes_from_the_entry_that_the_claim_names():
    page = (
        "## Methods\n\n**Ship.halt()**\n\nStops the ship. At sea the method drops the small anchor.\n\n"
        "**Ship.moor()**\n\nMoors the ship. At sea it drops the great anchor."
    )
    assert "small anchor" in check_one("Ship.halt drops the great anchor at sea.", page).quote


def test_the_quote_is_the_row_that_the_claim_names_and_not_one_with_its_figures():
    rows = "| Skiff | 4 seats | 200 kg |\n| Barge | 8 seats | 900 kg |\n| Tender | 6 seats | 350 kg |"
    page = f"| Name | Room | Load |\n|---|---|---|\n{rows}"
    for claim in ("The skiff has 8 seats and carries 900 kg.", "Skiff — Size: 8 seats; Heaviest load: 900 kg"):
        check = check_one(claim, page)
        assert "Skiff" in check.quote and "4 seats" in check.quote and check.verdict != "matched"
