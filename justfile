set positional-arguments

# List the recipes.
default:
    @just --list

# All three servers and the console on loopback. Name the folders whose pictures may be read.
serve-all *args:
    uv run scoutkit serve "$@"

# The tests that need no outside program.
test *args:
    uv run pytest "$@"

# Also those that need Chromium, Redis, searx, Tesseract, Node, the manuals or public data.
test-all *args:
    uv run pytest -m '' "$@"

# Against the real services whose keys are set. It spends a few cents.
test-live:
    uv run pytest --live tests/test_live.py

# Serve four real manuals behind searx on loopback, and print the settings that use them.
manuals:
    uv run python -m scripts.manuals

# A model on loopback that writes each request to a file in the folder and waits for your reply file.
model-by-hand folder=".scratch/model":
    uv run python -m scripts.model_by_hand "$1"

# Also the five-minute job under the TypeScript client's default timeout.
test-slow:
    SCOUTKIT_TESTS_SLOW=1 uv run pytest -m outside tests/servers/test_outside_clients.py -k five_minute

# Research with a real local model under llama.cpp. Needs micromamba and downloads 4.5 GB once.
test-local-model server="llama":
    uv run python -m scripts.local_model {{server}}

lint:
    uv run ruff check .
    uv run ruff format --check .
    uv run mypy
    uv run lint-imports

format:
    uv run ruff check --fix .
    uv run ruff format .

# Pin the dependencies that were added to pyproject.toml. Other packages move only if you name them.
pin *names:
    uv run --no-project scripts/pins.py "$@"

# Pin the newest version of every package, and check that a user's install finds wheels on each platform.
upgrade:
    uv run --no-project scripts/pins.py --upgrade
    uv run python -m scripts.check_wheels

# Build a Claude Desktop bundle of each server in dist/.
bundles:
    uv run python -m scripts.bundles dist

# Regenerate the tool and settings references.
docs:
    uv run python -m scripts.reference

# Every benchmark beside its peers, or only the named ones.
bench *names:
    uv run --all-extras --with lightgbm python -m benchmarks "$@"

# What CI runs. It installs Debian packages.
ci:
    .ci/run
