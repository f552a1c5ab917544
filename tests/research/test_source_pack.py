from scoutkit_research.evidence.sources import Note, Source
from scoutkit_research.evidence.store import Evidence
from scoutkit_research.writing.source_pack import source_pack


def test_the_writer_gets_the_opening_of_a_noted_section():
    opening = "These rules hold only between May and September, and only for those who have paid the yearly fee. " * 2
    middle = "\n\n".join(f"Locker {n} holds flags, oars and paint. " * 8 for n in range(12))
    quote = "The crane lifts masts of up to two tonnes."
    page = Source(1, "https://harbor.example/", "Rules", "", True, text=f"## Yard\n\n{opening}\n\n{middle}\n\n{quote}")
    pack = source_pack(Evidence(known=[page]), [1], [Note("Crane", quote, page.url, "high", quote, 1)], "crane", 20_000)
    assert "only between May and September" in pack
    assert "Locker 5 " not in pack
