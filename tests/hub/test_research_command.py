import re
import shlex
import signal

import pytest

from scoutkit_hub.research import read_topics
from tests.support.clients import clean_environment, installed
from tests.support.processes import run_command, run_here, running, wait_until

KEYED = ("tavily", "openrouter")


def test_bare_words_are_one_topic_whose_report_is_printed_and_saved(world, tmp_path):
    finished = run_command("scoutkit", "research", "паром", "Lindholm", "ferry", folder=tmp_path, env=world.env(*KEYED))
    [folder] = (tmp_path / "home" / "reports").iterdir()
    assert finished.stdout.startswith("# Research Report: паром Lindholm ferry")
    assert "Read [1]" in finished.stderr and finished.stderr.endswith(f"Saved to {folder}\n")
    assert '"level"' not in finished.stderr
    assert folder.name.endswith("-паром-lindholm-ferry")
    assert {path.name for path in folder.iterdir()} == {"report.md", "report.json", "report.html", "notes.json"}


def test_one_failed_topic_of_a_file_does_not_sink_the_others(world, tmp_path):
    (tmp_path / "topics.txt").write_text("ferry fares\nzzz\nferry history\n")
    finished = run_here("research", "--file", "topics.txt", folder=tmp_path, env=world.env("tavily"))
    assert finished.returncode == 1 and "[zzz] Research failed: No source was found" in finished.stderr
    assert len(list((tmp_path / "home" / "reports").iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffTides, and why\r\n\r\n潮汐  \r\n".encode()),
        ("a.txt", "Tides, and why\n潮汐".encode("utf-16")),
        ("a.txt", "\x1b[32mTides, and why\x1b[0m\n潮汐".encode()),
        ("a.md", "# Topics\n\n1. Tides, and why\n- [ ] 潮汐\n---".encode()),
        ("a.csv", 'Topic,\n"Tides, and why",\n潮汐;;\n,,'.encode()),
    ],
)
def test_topic_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_topics(tmp_path / name) == ["Tides, and why", "潮汐"]


def test_ctrl_c_leaves_a_job_that_resumes(world, tmp_path):
    world.openrouter.fail(None, None, "stall")
    env = world.env("tavily", SCOUTKIT_CACHE_TTL_S=0)
    (tmp_path / "my keys").write_text(f"OPENROUTER_API_KEY={world.openrouter.key}")
    words, log = [installed("scoutkit"), "research", "Lindholm ferry", "--env-file", "my keys"], tmp_path / "log"

    def hear_ctrl_c():  # a shell that starts the tests in the background has it ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with running(
        words, log, env=clean_environment(tmp_path / "home", env), cwd=tmp_path, preexec_fn=hear_ctrl_c
    ) as process:
        wait_until(lambda: len(world.openrouter.requests) == 3, "the third turn")
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert "Traceback" not in log.read_text()
    resume = shlex.split(re.search(r"To go on: scoutkit (.*)", log.read_text())[1])
    assert "4 matched" in run_command("scoutkit", *resume, folder=tmp_path, env=env).stdout
    assert (len(world.tavily.requests), len(world.openrouter.requests), len(world.library.pages_served)) == (2, 6, 4)


def test_an_unknown_job_gets_advice_for_the_terminal(tmp_path):
    finished = run_command("scoutkit", "research", "--resume", "nothing", folder=tmp_path)
    assert finished.returncode == 2 and "There is no job 'nothing'. Check the id" in finished.stderr
