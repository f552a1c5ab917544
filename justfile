set positional-arguments

# List the recipes.
default:
    @just --list

# All three servers and the console on loopback. Name the folders whose pictures may be read.
serve-all *args:
    uv run scoutkit serve "$@"

test *args:
    uv run pytest "$@"

# Also the five-minute job under the TypeScript client's default timeout.
test-slow:
    SCOUTKIT_TESTS_SLOW=1 uv run pytest tests/servers/test_outside_clients.py -k five_minute

# Research with a real local model under llama.cpp. Needs micromamba and downloads 4.5 GB once.
test-local-model:
    uv run python -m scripts.local_model

lint:
    uv run ruff check .
    uv run ruff format --check .
    uv run mypy
    uv run lint-imports

format:
    uv run ruff check --fix .
    uv run ruff format .

# Regenerate the tool and settings references.
docs:
    uv run python -m scripts.reference

# Every benchmark beside its peers, or only the named ones.
bench *names:
    uv run --all-extras --with lightgbm python -m benchmarks "$@"

# What CI runs. It installs Debian packages.
ci:
    .ci/run
