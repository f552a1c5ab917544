"""`scoutkit-images --health`."""

import os

from scoutkit.config import Settings
from scoutkit.loose_json import Json


async def check_health(settings: Settings) -> Json:
    roots = [{"path": str(root), "ok": root.is_dir() and os.access(root, os.R_OK)} for root in settings.image_roots]
    if roots and all(root["ok"] for root in roots):
        return {"status": "ok", "roots": roots}
    fault = "A folder cannot be read." if roots else "No folder is allowed."
    return {
        "status": "error",
        "error": f"{fault} Name the folders after the command, or in IMAGE_ROOTS.",
        "roots": roots,
    }
