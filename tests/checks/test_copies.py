"""Properties of the checker, on sentences drawn with a fixed seed."""

import random
import re
from statistics import mean

import pytest

from scoutkit import Reader, Settings
from tests.support.checking import check_one
from tests.support.copies import copies_of, sentences_of
from tests.support.manuals import MANUALS
from tests.support.outside import missing

PARTS = [
    ["The ferry", "The night boat", "The tug from Bergen", "The `dock_queue` service"],
    ["may carry", "will not hold", "can always take", "is said to move"],
    ["-12 °C cargo", "240 passengers", "3.5 tonnes of sand", "Python 3.10 scripts", "15% of the mail"],
    ["to Austria", "unless it rains", "only in March", "for Marta Eklund"],
]
CHANGES = [
    ("-12", "12"), ("240", "24"), ("tonnes", "kg"), ("3.10", "3.1"), ("15%", "1.5%"), ("Austria", "Australia"),
    ("Bergen", "Oslo"), ("dock_queue", "dock_quota"), ("March", "May"), ("may", "will"), (" not", ""),
    ("always", "never"), ("is said to move", "moves"), (" unless it rains", ""), (" only in March", ""),
]  # fmt: skip


def test_a_copy_passes_and_no_changed_copy_does():
    chance = random.Random(20)
    for _ in range(60):
        sentence = " ".join(map(chance.choice, PARTS)) + "."
        page = f"## Boats\n\nThe pier is old. {sentence} Oars are kept dry."
        assert check_one(sentence, page).verdict == "matched", sentence
        for old, new in (each for each in CHANGES if each[0] in sentence):
            assert check_one(sentence.replace(old, new, 1), page).verdict != "matched", (sentence, new)


@pytest.mark.outside
async def test_copies_from_real_manuals_pass_and_changed_ones_fail(tmp_path):
    chance, passed, caught = random.Random(7), [], []
    pages = [("py", "library/ssl.html"), ("pg", "runtime-config-replication.html"), ("debref", "ch05.zh-cn.html")]
    for manual, name in pages:
        package, folder = MANUALS[manual]
        file = folder / name if folder.is_dir() else missing(f"Debian's package {package} is not installed")
        async with Reader(Settings(document_roots=[folder], scoutkit_home=tmp_path)) as reader:
            page = (await reader.read_file(file)).all_text
        for change, claim in copies_of(sentences_of(file), chance, 15):
            verdict = check_one(re.sub(r"^(\d+)\.", r"\1\\.", claim), page).verdict
            (caught if change else passed).append(verdict in (("doubtful", "unsupported") if change else ("matched",)))
    assert mean(passed) >= 0.95 and mean(caught) >= 0.95
