"""Download the local models from the model hub, into SCOUTKIT_MODELS_DIR or else the hub's own cache."""

import argparse

from scoutkit.errors import ConfigError, UpstreamError
from scoutkit.models.local.catalogue import HOW_TO_GET_THE_EXTRA, MODELS, has_extra
from scoutkit.text.lines import one_line
from scoutkit_hub.terminal import remark, show
from scoutkit_serving.launch import add_env_file_flag, settings_from


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_env_file_flag(parser)


def run(flags: argparse.Namespace) -> int:
    settings = settings_from(flags)
    if not has_extra():
        raise ConfigError(f"The libraries for local models are missing. {HOW_TO_GET_THE_EXTRA}.")
    from huggingface_hub import hf_hub_download

    for model in MODELS:
        if not model.folder(settings):
            remark(f"Downloading {model.name} ({model.megabytes} MB), for {model.purpose}.")
            try:
                for name in model.files:
                    hf_hub_download(model.name, name, revision=model.revision, cache_dir=settings.scoutkit_models_dir)
            except Exception as error:  # the hub's library raises its HTTP client's errors as well as its own
                raise UpstreamError(
                    f"{model.name} could not be downloaded: {one_line(str(error), 300)} Run this again to go on, "
                    f"or copy {', '.join(model.files)} into SCOUTKIT_MODELS_DIR/{model.name}."
                ) from None
        show(f"{model.name} is ready in {model.folder(settings)}")
    return 0
