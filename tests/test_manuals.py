"""Research on real manuals, and the model server whose replies are files."""

import asyncio
import json

from scripts.model_by_hand import MODEL, ModelByHand
from tests.support.clients import call_json, call_text, connect


async def test_each_manual_is_found_through_searx_and_read(manuals, manuals_env):
    pages = {
        "asyncio TaskGroup cancellation": "/py/library/asyncio-task.html",
        "routine vacuuming transaction ID wraparound": "/pg/routine-vacuuming.html",
        "sympy solveset": "/sympy/modules/solvers/solveset.html",
        "软件包管理 aptitude": "/debref/ch02.zh-cn.html",
    }
    async with connect("scoutkit-research", env=manuals_env) as client:
        for query, path in pages.items():
            assert manuals.url + path in await call_text(client, "quick_search", query=query)
            assert len(await call_text(client, "read_url", url=manuals.url + path)) > 2000


async def test_a_reply_file_answers_as_the_model(world, tmp_path):
    with ModelByHand(tmp_path) as model:
        env = world.env("tavily", LLM_BASE_URL=model.url, LLM_MODEL=MODEL)
        async with connect("scoutkit-search", env=env) as client:
            asking = asyncio.ensure_future(call_json(client, "web_search", query="Who founded the ferry?"))
            while not (tmp_path / "001.request.md").exists():
                await asyncio.sleep(0.02)
            (tmp_path / "001.reply.txt").write_text("Marta Eklund [1].")
            assert (await asking)["answer"] == "Marta Eklund [1]."
    assert "Who founded" in json.loads((tmp_path / "001.request.json").read_text())["messages"][-1]["content"]
