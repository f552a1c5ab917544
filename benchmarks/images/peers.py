"""Others doing the same job: a file to a JPEG of the same size and quality, as base64."""

import base64
import json
import shutil
import subprocess
import time
from contextlib import contextmanager

from PIL import Image, ImageOps

from tests.images.pictures import encoded
from tests.support.outside import PROJECT

SHARP = "0.35.6"
_SCRIPT = """
const sharp = require("sharp");
sharp.cache(false);
require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const [path, chromaSubsampling] = JSON.parse(line), start = performance.now();
  const data = await sharp(path).rotate().resize(1568, 1568, { fit: "inside" })
    .jpeg({ quality: 85, chromaSubsampling, optimiseCoding: false }).toBuffer();
  data.toString("base64");
  console.log((performance.now() - start) / 1000);
});
"""


@contextmanager
def sharp():
    """Gives a function that returns sharp's own seconds, in a running process and with no transport."""
    home = PROJECT / ".scratch" / f"sharp-{SHARP}"
    if not (home / "node_modules" / "sharp").exists():
        home.mkdir(parents=True, exist_ok=True)
        install = [shutil.which("npm"), "install", "--silent", "--no-package-lock", "--prefix", home, f"sharp@{SHARP}"]
        subprocess.run(install, check=True)
    with subprocess.Popen(["node", "-e", _SCRIPT], cwd=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:

        def seconds(path):
            node.stdin.write(json.dumps([str(path), _subsampling(path)]).encode() + b"\n")
            node.stdin.flush()
            return float(node.stdout.readline())

        yield seconds


def plain_pillow(path):
    start = time.perf_counter()
    with Image.open(path) as image:
        full = ImageOps.exif_transpose(image).convert("RGB")
    small = ImageOps.contain(full, (1568, 1568), Image.Resampling.LANCZOS)
    base64.b64encode(encoded(small, "JPEG", quality=85, subsampling=_subsampling(path)))
    return time.perf_counter() - start


def _subsampling(path):
    return "4:4:4" if path.suffix == ".png" else "4:2:0"
