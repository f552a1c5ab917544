"""Xiaomi MiMo. Route faults: `no_search`, `plugin_off`, `empty`, `length`, `content_filter`."""

from tests.standins.base import StandIn, check_chat, completion, is_whole_number, last_user_text, require

_MODELS = ("mimo-v2.6-flash", "mimo-v2.6-pro", "mimo-v2.6-pro-ultraspeed")


class MiMo(StandIn):
    name, key = "mimo", "sk-mimo-0123456789"

    def error_body(self, status, message):
        return {"error": {"code": str(status), "message": "Param Incorrect", "param": message, "type": ""}}

    def is_authorised(self, request):
        return request.headers.get("api-key") == self.key or super().is_authorised(request)

    def routes(self):
        return {
            "POST /v1/chat/completions": self._chat,
            "GET /v1/models": lambda *_: {"object": "list", "data": [{"id": model} for model in _MODELS]},
        }

    def _chat(self, body, fault):
        require(body.get("model") in _MODELS, f"Unsupported model {body.get('model')}")
        check_chat(body)
        tool = next((tool for tool in body.get("tools", ()) if tool["type"] == "web_search"), None)
        if tool is None:
            return completion(body, self.model.reply(body), fault)
        require(fault != "plugin_off", "web search tool found in the request body, but webSearchEnabled is false")
        require(all(is_whole_number(tool.get(name, 5), 1, 50) for name in ("max_keyword", "limit")), "out of range")
        require(tool.get("user_location", {"type": "approximate"}).get("type") == "approximate", "type is required")
        if fault == "no_search" or not tool.get("force_search"):
            return completion(body, {"content": "From memory.", "annotations": None})
        hits = self.library.search(last_user_text(body), tool.get("limit", 5))
        annotations = [
            {
                "type": "url_citation",
                "url": hit["url"],
                "title": hit["title"],
                "summary": hit["text"],
                "site_name": "Lindholm News",
                "publish_time": f"{hit['date']}T09:30:00+08:00" if hit["date"] else None,
            }
            for hit in hits + hits[:1]  # addresses repeat
        ]
        message = {"content": hits[0]["text"] if hits else "Nothing.", "tool_calls": None, "annotations": annotations}
        return completion(body, message, fault, web_search_usage={"tool_usage": 1, "page_usage": len(hits)})
