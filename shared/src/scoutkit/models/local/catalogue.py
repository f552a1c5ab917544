"""The local models: where each comes from, and where it is kept."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from scoutkit.config import Settings

HOW_TO_GET_THE_EXTRA = "Install Scoutkit with its `models` extra, then run `scoutkit models`"
_LIBRARIES = ("huggingface_hub", "numpy", "safetensors", "threadpoolctl", "tokenizers")


@dataclass(frozen=True)
class LocalModel:
    """`name` is its publisher's on the model hub. The revision is fixed, since thresholds were set for its weights."""

    name: str
    revision: str
    purpose: str
    megabytes: int
    files: tuple[str, ...] = ("config.json", "tokenizer.json", "model.safetensors")

    def folder(self, settings: Settings) -> Path | None:
        """Where its files are, or None if they or the extra are missing. This never uses the network."""
        if not has_extra():
            return None
        from huggingface_hub import try_to_load_from_cache

        root = settings.scoutkit_models_dir
        cached = try_to_load_from_cache(self.name, self.files[0], root, self.revision)
        by_hand = [root / self.name, root / self.name.partition("/")[2]] if root else []
        places = [*by_hand, *([Path(cached).parent] if isinstance(cached, str) else [])]
        return next((place for place in places if all((place / name).is_file() for name in self.files)), None)


def has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


ENTAILMENT = LocalModel(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "a second opinion on citations when no language model is set",
    292,
)

IMAGE_TEXT = LocalModel(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "finding pictures by what they show",
    815,
)

MODELS = [ENTAILMENT, IMAGE_TEXT]
