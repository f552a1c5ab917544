"""The checker alone: one claim against one page."""

from scoutkit_checks import Case, Document, examine, parse_draft


def check_one(claim, page, **details):
    """`claim` is Markdown. Of several sentences, the last is checked."""
    parsed = parse_draft(claim).claims[-1]
    [finding] = examine(Document(1, page, **details), [(parsed, "")])
    return Case(parsed, {1: finding}).check(1, "")


def outcome(claim, page, **details):
    check = check_one(claim, page, **details)
    return "contradicted" if check.contradicted else check.verdict
