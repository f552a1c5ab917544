"""DeepSeek. Route faults: `no_search`, `failed_search`, `empty`, `length`, `content_filter`, `no_balance`."""

import re
from datetime import UTC, datetime

from tests.standins.base import StandIn, check_chat, completion, is_whole_number, last_user_text, require


class DeepSeek(StandIn):
    name, key = "deepseek", "sk-deepseek-0123456789"

    def error_body(self, status, message):
        kind = "authentication_error" if status == 401 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": "invalid_request_error"}}

    def routes(self):
        return {
            "POST /chat/completions": self._chat,
            "POST /v1/chat/completions": self._chat,
            "POST /v1/tools/search": self._search,
            "GET /user/balance": lambda _, fault: {"is_available": fault != "no_balance", "balance_infos": []},
            "GET /models": lambda *_: {"object": "list", "data": [{"id": "deepseek-flash", "object": "model"}]},
        }

    def _chat(self, body, fault):
        models = ("deepseek-flash", "deepseek-v4-pro", "deepseek-v4-flash")
        require(body.get("model") in models, "The supported API model names are deepseek-flash, deepseek-v4-pro")
        check_chat(body, ("system", "user", "assistant", "tool", "latest_reminder"))
        thinks = body.get("thinking", {}).get("type") != "disabled"
        tools = body.get("tools", [])
        if any(tool["type"] == "deepseek_web_search" for tool in tools):
            return self._web_tool(body, fault)
        require(all(tool["type"] == "function" for tool in tools), "unknown tool type")
        if thinks and tools:
            require(body.get("tool_choice", "auto") in ("auto", "none"), "tool_choice is not supported while thinking")
            earlier = [message for message in body["messages"] if message["role"] == "assistant"]
            require(all("reasoning_content" in each for each in earlier), "reasoning_content must be passed back")
        return completion(body, self.model.reply(body) | ({"reasoning_content": "Hm."} if thinks else {}), fault)

    def _web_tool(self, body, fault):
        require(body["model"] == "deepseek-flash", "deepseek_web_search needs the model deepseek-flash")
        require(body["tools"] == [{"type": "deepseek_web_search"}], "the tool takes no options and no company")
        require(not isinstance(body.get("tool_choice"), dict), "the tool cannot be named in tool_choice")
        require(not {"response_format", "logprobs", "web_search_options"} & body.keys(), "unsupported parameter")
        question = last_user_text(body)
        hits = self.library.search(question, 5)
        if fault == "no_search":
            return completion(body, {"content": "From memory: see https://example.org/invented"})
        call = {"type": "deepseek_web_search", "kind": "search", "action": {"type": "search", "queries": [question]}}
        if fault == "failed_search" or not hits:
            call |= {"status": "failed", "error": {"code": "unavailable"}}
            return completion(body, {"content": "From memory.", "server_tool_calls": [{"index": 0, "calls": [call]}]})
        sources = [_page(hit) | {"type": "url", "published_at": _midnight(hit)} for hit in hits]
        answer = hits[0]["text"].partition(". ")[0] + "."
        cited = {"url": hits[0]["url"], "title": hits[0]["title"], "start_index": 0, "end_index": len(answer)}
        message = {
            "content": answer,
            "annotations": [{"type": "url_citation", "url_citation": cited}],
            "server_tool_calls": [{"index": 0, "calls": [call | {"status": "completed", "sources": sources}]}],
        }
        return completion(body, message, fault, server_tool_use={"tool_search": 1, "tool_fetch": 0})

    def _search(self, body, _):
        query = body.get("query")
        require(isinstance(query, str) and query.strip() and len(query) <= 128, "query must be 1-128 characters")
        require(is_whole_number(body.get("count", 10), 1, 50), "count must be an integer from 1 to 50")
        require(re.fullmatch(r"[\d.:a-f]*", body.get("localization", "")), "localization must be an IP address")
        hits = self.library.search(query, body.get("count", 10))
        results = [_page(hit) | {"summary": hit["text"], "date": _midnight(hit), "rerank_score": 2.1} for hit in hits]
        # One page can recur under another fragment.
        return {"results": results + [result | {"url": result["url"] + "#more"} for result in results[:1]]}


def _page(hit):
    return {"url": hit["url"], "title": hit["title"], "snippet": hit["text"], "site_name": None, "site_icon": None}


def _midnight(hit):
    """Midnight in Beijing, written in UTC."""
    return datetime.fromisoformat(f"{hit['date']}T00:00+08:00").astimezone(UTC).isoformat() if hit["date"] else None
