import pytest

from scoutkit import Settings
from scoutkit.private_text import public_text
from scoutkit_research.corpora.documents.naming import named_documents


@pytest.mark.parametrize(
    "private",
    [
        "/home/ana/hr/layofs-anna-berg.md",
        "/home/ana/My Secret Project/big plan 2.docx",
        "/clients/acme/merger",
        "/Secret Plans/x.pdf",
        "/etc/acme/bid",
        "~/Tax 2024/return.pdf",
        "$HOME/hr/anna",
        "./my notes.md",
        "hr/anna.md",
        "人事/裁员.md",
        r"C:\Users\Anna Berg\Documents\bid.xlsx",
        r"\\nas\hr\anna berg.pdf",
        "file:///home/ana/anna%20berg.md",
        "http://wiki.corp/hr/anna",
        "/srv/back.zip#member=layoffs/anna berg.md",
        "hr/back.zip#member=anna.md",
        "back.zip#member=anna.md",
        "hr/plan.md#anna-berg",
    ],
)
def test_a_private_place_is_left_out_and_named(private):
    public = public_text(f"ferry {private} fares", Settings(document_roots="/etc/acme"))
    assert public.text.split() == ["ferry", "fares"] and public.warnings


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("请总结/home/ana/报告.pdf的内容", "请总结的内容"),
        ("see '/srv/a b/c d' (/home/ana/notes).", "see '' ()."),
        ("https://ana:pw@a.example/x?token=T#k, and more", "https://a.example/x, and more"),
        ("refused http://localhost:3000/hr/anna", "refused http://localhost:3000"),
        ("is sk-0123456789 valid", "is [hidden] valid"),
    ],
)
def test_only_the_private_part_goes(text, public):
    assert public_text(text, Settings(exa_api_key="sk-0123456789")).text == public


@pytest.mark.parametrize(
    "text",
    [
        "what is /etc/hosts for? See README.md",
        r"C:\Program Files\Git error",
        "~/.bashrc ./configure /health POST /v1/chat/completions",
        "TCP/IP and/or 1/2/2024 km/h </div> a // b s/a/b/ 输入/输出/错误",
        "site:a.example/b/c.html a.example/b.pdf https://a.example/b/c.pdf",
    ],
)
def test_what_people_search_for_is_unchanged(text):
    public = public_text(text, Settings())
    assert (public.text, public.warnings) == (text, [])


def test_a_topic_that_names_an_allowed_archives_member_keeps_that_name_back(tmp_path):
    (tmp_path / "back.zip").touch()
    topic = f"ferry {tmp_path}/back.zip#member=layoffs/anna berg.md fares"
    named = named_documents(topic, Settings(document_roots=str(tmp_path)))
    assert named.files and "anna" not in named.text and named.text.endswith(" fares")
