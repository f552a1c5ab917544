"""Citations as models and assistants lay them out: in tables, lists, HTML and other languages."""

import pytest

from scoutkit_checks.drafts.marks import with_marks
from scoutkit_research import Researcher
from scoutkit_research.skills import load_skill
from tests.standins.model import call, calls, turn_of

FOUNDED = "The Lindholm ferry was founded in 1887"
SANK = "The ferry sank in 1999"
NO_1999 = "[unsupported: the source does not give the figure 1999]"
NEVER_READ = "[unsupported: it cited a source that was never read]"


@pytest.fixture
def report_from(world, research):
    """What becomes of a draft, checked by code alone. Source 1 is the history and source 2 the fares."""

    def gather(body):
        reads = [call("read_url", url=world.library.address(page)) for page in (1, 2)]
        turns = [[call("web_search", query="ferry")], reads]
        return calls(body, *turns[turn_of(body)]) if turn_of(body) < len(turns) else "Done."

    async def report_from(draft, **options):
        world.model.research, world.model.judge = gather, lambda _: "No idea."
        world.model.write = lambda _: f"{FOUNDED} [1].\n\n## More\n\n{draft}"
        return (await research(**options)).text.partition("## More")[2].strip()

    return report_from


@pytest.fixture
def check(world, settings_for):
    async def check(text):
        async with Researcher(settings_for(world.env())) as researcher:
            return await researcher.check_citations(text.replace("PAGE/", f"{world.library.url}/page/"))

    return check


@pytest.mark.parametrize(
    "draft",
    [
        "| # | Ticket | Price |\n|---|---|---|\n| 1 | Single ticket | 6 euros [2] |",
        f"## 2.1 {FOUNDED} [1]",
        f"**Overview**\n{FOUNDED} [1]\nA single ticket costs 6 euros [2]",
        f"• {FOUNDED} [1]\n• A single ticket costs 6 euros [2]",
        f"## Sources\n\n- {FOUNDED} [1].",
        "Run `Source 9` to start.",
    ],
)
async def test_a_true_draft_is_left_alone(report_from, draft):
    assert await report_from(draft) == draft


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (f"The Lindholm ferry [1]:\n- {SANK}", f"- {SANK} {NO_1999}"),
        (f"- {SANK}\n- {FOUNDED}\n\n*Source: [1]*", f"- {SANK} {NO_1999}\n- {FOUNDED} [1]"),
        (f"- Ferries are fun\n- {FOUNDED}\n  - Source: [1]", f"- Ferries are fun\n- {FOUNDED} [1]"),
        ("| Fact | History [1] |\n|---|---|\n| Ferry sank | 1999 |", f"| Ferry sank | 1999 {NO_1999} |"),
        ("Fact | Year\n--- | ---\nFounded | 1887 [1]\nSank | 1999 [1]", "Founded | 1887 [1]\nSank | 1999 [uns"),
        (f"{SANK}. **[1]** {FOUNDED}.<sup>1</sup>", f"{SANK} {NO_1999}. {FOUNDED}.[1]"),
        ("Norrby ferry carried 410,000 passengers in 2019 [2].", "[unsupported: "),
        *(
            (f"It sank{cited}.", NEVER_READ)
            for cited in (" [7~9]", " [ 9 ]", "〔9〕", " [web:9]", " [9, 2018]", " (see source 9)", ", says Source 9")
        ),
        *(
            (f"It sank {cited}.", NEVER_READ)
            for cited in ("(Smith et al., 2019)", "[Smith 2019]", "(doi:10.1000/182x)", "(Source: Lloyds List)")
        ),
        ("It sank, says [a review][r].\n\n[r]: http://127.0.0.1/invented", NEVER_READ),
    ],
)
async def test_a_citation_is_checked_wherever_it_stands(report_from, draft, expected):
    assert expected in await report_from(draft)


@pytest.mark.parametrize("heading", ["## 六、参考来源", "## Использованные источники", "## 📚 Key Sources"])
async def test_a_models_own_reference_list_is_dropped(report_from, heading):
    assert await report_from(f"{heading}\n1. Smith, Ferries\n【2】Jones, Boats") == ""


async def test_bullets_take_in_bold_prose_but_not_code(report_from):
    code = "```sh\nbook ticket\n```"
    assert await report_from(f"**{FOUNDED}** [1].\n\n{code}", format="bullet") == f"- **{FOUNDED}** [1].\n\n{code}"


@pytest.mark.parametrize(
    "text",
    [
        f"{FOUNDED} **[1]**.\n\n## 📚 Sources\n- **[1]** [History](PAGE/1)",
        f"{FOUNDED}<sup>1</sup>.\n\n¹ PAGE/1",
        f"{FOUNDED} \\[1\\].\n\n\\[1\\] PAGE/1",
        f"{FOUNDED}【1】.\n\n## 五、参考文献\n1、历史：PAGE/1",
        f"{FOUNDED} [Source 1].\n\nSource 1: PAGE/1",
        f"{FOUNDED} [1].\n\nReferences\n[1] History.\nAvailable at: PAGE/1",
        f"{FOUNDED} [Berg 2024].\n\nReferences\n[Berg 2024] History. PAGE/1",
        f"{FOUNDED} [[Island Gazette](PAGE/1)].",
        f'{FOUNDED} (<a href="PAGE/1">Island Gazette</a>).',
        f"> {FOUNDED}.\n> — [Island Gazette](PAGE/1)",
        f"| No. | Fact | Source |\n|---|---|---|\n| 1 | {FOUNDED}. | [Island Gazette](PAGE/1) |",
    ],
)
async def test_a_draft_is_checked_for_its_claim_alone(check, text):
    assert [(found.claim, found.verdict) for found in await check(text)] == [(f"{FOUNDED}.", "matched")]


async def test_each_of_several_source_lines_is_checked(check):
    found = await check(f"{FOUNDED}.\nSource: PAGE/1\nSource: PAGE/2")
    assert [each.verdict for each in found] == ["matched", "unchecked"]


@pytest.mark.parametrize(
    ("front", "description"),
    [("description: >-\n  Vet a\n  firm.\nname: x", "Vet a firm."), ("description:\ntags: a", "Title")],
)
def test_a_skill_is_described_as_its_front_matter_means(tmp_path, front, description):
    (folder := tmp_path / "skills" / "vet").mkdir(parents=True)
    (folder / "skill.md").write_text(f"---\n{front}\n---\n# Title\nBody")
    assert load_skill("vet", tmp_path).description == description


def test_an_added_mark_has_no_space_before_it_in_chinese():
    assert with_marks("用 `ln -s` 创建。", [1]) == "用 `ln -s` 创建[1]。"
    assert with_marks("It is made with `ln -s`.", [1]) == "It is made with `ln -s` [1]."
