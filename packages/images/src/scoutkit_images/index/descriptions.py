"""Holds descriptions against pictures, through an image-text model's vectors."""

import json
from array import array
from collections.abc import Collection, Sequence

from scoutkit_images.index.store import Database, add_content

# SigLIP's cosines are small: about 0.1 for a picture and its description.
_LEAST_FIT = 0.05
_BEHIND_THE_BEST = 0.04
_AT_ONCE = 128  # so that they stay in the processor's cache


def save(db: Database, vector: Sequence[float]) -> int:
    """A byte a number is precise enough for a cosine."""
    scale = 127 / (max(map(abs, vector)) or 1)
    return add_content(db, array("b", (round(each * scale) for each in vector)).tobytes())


def rank(db: Database, wanted: Sequence[float], among: Collection[int]) -> dict[int, float]:
    """The cosines of the pictures that fit."""
    import numpy as np  # The `models` extra brings it.

    query = np.asarray(wanted, np.float32)
    query /= np.linalg.norm(query)
    found = db.execute(
        "SELECT contents.id, data FROM json_each(?) CROSS JOIN contents ON contents.id = value",
        (json.dumps(sorted(among)),),
    )
    scores: dict[int, float] = {}
    while rows := found.fetchmany(_AT_ONCE):
        ids, data = zip(*rows, strict=True)
        vectors = np.frombuffer(b"".join(data), np.int8).reshape(len(rows), -1).astype(np.float32)
        # A matrix product would wake BLAS's threads, which then spin for longer than the work takes.
        cosines = np.einsum("ij,j->i", vectors, query) / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        scores.update((ids[at], float(cosines[at])) for at in np.flatnonzero(cosines >= _LEAST_FIT))
    least = max(scores.values(), default=0) - _BEHIND_THE_BEST
    return {number: score for number, score in scores.items() if score >= least}
