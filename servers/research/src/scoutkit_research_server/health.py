"""`scoutkit-research --health`."""

from scoutkit_search.health import check_set_up as check_health

__all__ = ["check_health"]
