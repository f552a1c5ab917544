import json

import pytest

from tests.support.clients import connect

TOOLS = {
    "scoutkit-search": "web_search web_search_fast web_search_deep mimo_search fetch_page map_site health get_result "
    "report_view",
    "scoutkit-research": "research research_batch quick_search read_url check_citations get_result report_view",
    "scoutkit-images": "list_images read_image image_info read_image_text compare_images picture_view",
}


@pytest.mark.parametrize("command", TOOLS)
async def test_tool_lists_suit_every_client(command):
    async with connect(command) as client:
        tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == TOOLS[command].split()
    assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 10_000
    for tool in tools:
        hints = tool.annotations
        assert None not in (hints.read_only_hint, hints.destructive_hint, hints.open_world_hint)
        assert tool.output_schema is None
        for name, schema in tool.input_schema["properties"].items():
            assert schema["type"] in ("string", "integer", "boolean", "array")
            assert schema.get("description") or tool.name.endswith("_view")
            assert name in tool.input_schema.get("required", ()) or schema["default"] is not None


@pytest.mark.parametrize("command", [*TOOLS, "scoutkit"])
async def test_a_tool_names_a_view_that_its_server_has(command):
    views = dict.fromkeys(("research", "web_search_deep", "check_citations"), "report")
    views |= dict.fromkeys(("list_images", "read_image", "compare_images"), "pictures")
    async with connect(command) as client:
        for tool in (await client.list_tools()).tools:
            ui = (tool.meta or {}).get("ui")
            if tool.name not in views:
                assert ui == ({"visibility": ["app"]} if tool.name.endswith("_view") else None)
                continue
            assert ui == {"resourceUri": f"ui://scoutkit/{views[tool.name]}"}
            [page] = (await client.read_resource(ui["resourceUri"])).contents
            assert page.mime_type == "text/html;profile=mcp-app" and len(page.text.encode()) < 300_000
