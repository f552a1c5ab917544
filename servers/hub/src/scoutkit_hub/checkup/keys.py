"""Search providers and the model, tried with calls that cost nothing."""

from scoutkit.config import Settings
from scoutkit.loose_json import Json
from scoutkit.models.chat import HOW_TO_GET_A_MODEL
from scoutkit_hub.checkup.finding import Finding
from scoutkit_search.health import check_set_up
from scoutkit_search.registry import HOW_TO_GET_SEARCH, REQUIRED_SETTING


async def check_keys(settings: Settings) -> list[Finding]:
    # Without Redis, whose faults are the store's to report.
    report = await check_set_up(settings.model_copy(update={"scoutkit_redis_url": None}))
    configured = [name for name, variable in REQUIRED_SETTING.items() if getattr(settings, variable.lower())]
    findings = [_tried(name, report[name]) for name in configured]
    if "chain_error" in report:
        findings.append(Finding("warning" if settings.backend == "auto" else "fault", report["chain_error"]))
    elif configured:
        findings.append(Finding("ok", f"Searches go to {', then '.join(report['chain'])}."))
    else:
        findings.append(Finding("warning", f"Only keyless search is on, which is rationed. {HOW_TO_GET_SEARCH}."))
    model = report["llm"]
    if "provider" in model:
        findings.append(_tried(f"Model {model['model']} at {model['provider']}", model))
    else:
        findings.append(Finding("warning", f"{model['error']} {HOW_TO_GET_A_MODEL}."))
    if settings.llm_api_key and not settings.llm_base_url:
        findings.append(Finding("warning", "LLM_API_KEY is not used without LLM_BASE_URL. Set that too."))
    return findings + [Finding("warning", warning) for warning in report["warnings"]]


def _tried(name: str, state: Json) -> Finding:
    if not state["ok"]:
        return Finding("fault", f"{name}: {state['error']}")
    if "warning" in state:
        return Finding("warning", f"{name}: {state['warning']}")
    if state["checked"] == "nothing":
        return Finding("warning", f"{name}: it answers, but gave no free way to check it. Run doctor with --live.")
    return Finding("ok", f"{name}: accepted.")
