"""How a question is searched for, ranked against and recognised by its language."""

import pytest

from scoutkit_research.phrases import phrases_for
from scoutkit_research.select import subject_of
from tests.standins import World
from tests.support.clients import call_text, connect
from tests.support.library import Document, Library


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("How do I do an upsert in PostgreSQL?", "do an upsert in PostgreSQL"),
        ("Why does my file have blank lines, and how should I open it?", "Why does file have blank lines, and open it"),
        ("Is blocking I/O safe?", "Is blocking I/O safe"),
        ("怎样设置 umask？", "设置 umask"),
        ("WHO guidelines on sugar?", "WHO guidelines on sugar"),
        ("What can I do?", "What can I do?"),
    ],
)
def test_the_words_that_only_ask_are_not_searched_for(question, subject):
    assert subject_of(question) == subject


@pytest.mark.parametrize(
    ("topic", "language"),
    [
        ("How do I do an upsert in PostgreSQL?", "en"),
        ("Los Angeles or Las Vegas", "en"),
        ("MIT license", "en"),
        ("Python os module", "en"),
        ("die casting", "en"),
        ("Wie funktioniert die Fähre?", "de"),
        ("¿Cómo funciona el ferry?", "es"),
        ("Comment fonctionne le ferry ?", "fr"),
        ("Como funciona o ferry?", "pt"),
    ],
)
def test_a_topics_language(topic, language):
    assert phrases_for(topic).language == language


async def test_a_dossier_is_not_padded_with_other_questions():
    other = "\n".join(f"How do I make a boat go to pier {n}? " + "You row it there with care. " * 12 for n in range(12))
    pages = [Document("Tarring", "Tar the hull twice to make a boat watertight."), Document("Questions", other)]
    with Library(pages) as library, World(library=library) as world:
        async with connect("scoutkit-research", env=world.env("tavily")) as client:
            text = await call_text(client, "research", topic="How do I make the hull of a boat watertight with tar?")
    assert "Tar the hull twice" in text
    assert "You row it" not in text


async def test_a_chance_word_of_the_question_does_not_shut_out_the_answer():
    pages = [
        Document(f"Hull {n}", f"Hull {n} has tar on planks {n} to {n + 40}. " * 8 + "\n" + "Oars. " * 600)
        for n in range(6)
    ]
    pages += [
        Document("Hull care", "Brush tar on the hull in spring.\n" + "Oars. " * 600),
        Document("Shop", "Get a hull here."),
    ]
    with Library(pages) as library, World(library=library) as world:
        async with connect("scoutkit-research", env=world.env("tavily")) as client:
            assert "Brush tar on the hull" in await call_text(client, "research", topic="How do I get tar on a hull?")
