"""`harness run exec`, with stand-ins for the agents."""

import os
import shlex
import signal
import sys
import time
from pathlib import Path

import pytest

from dashboard.runner import options
from tests.runner import invented_logs as logs
from tests.runner.launcher import Launcher
from tests.runner.scripted_agent import spend

OLD = "0a1b2c3d-0000-4000-8000-000000000001"
OTHER = "0a1b2c3e-0000-4000-8000-000000000002"
# Leaves a child in a session of its own, then waits. Both write down their process ids.
LINGER = """
import os, pathlib, subprocess, time
child = subprocess.Popen(["sleep", "60"], start_new_session=True)
pathlib.Path("pids.new").write_text(f"{os.getpid()} {child.pid}")
os.rename("pids.new", "pids")
time.sleep(60)
"""


@pytest.fixture
def launcher(tmp_path):
    return Launcher(tmp_path)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def lingering(folder):
    wait_until((folder / "pids").exists)
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("command", ["claude -p go", "codex exec go", "codex", "timeout 60 gemini -p go"])
def test_only_the_agents_session_is_billed(launcher, command):
    steps = f"spend(100); spend(7000, '{OTHER}'); submit(); spend(20); spend(7000, '{OTHER}')"
    assert launcher.execute(command, steps, CLAUDE_CODE_SESSION_ID=OTHER, CODEX_THREAD_ID=OTHER) == 0
    assert (launcher.totals("candidate"), launcher.totals("usage")) == ([100], [120])
    assert launcher("history")["finished"]


@pytest.mark.parametrize(
    "command", [f"claude --resume {OLD}", "claude -c", f"codex exec resume {OLD}", f"gemini --resume {OLD}"]
)
def test_a_resumed_session_bills_only_what_is_new(launcher, command):
    spend(command.split()[0], launcher.home, OLD, 5000)
    assert launcher.execute(command, "spend(100); submit(); spend(20)", LATEST=OLD) == 0
    assert (launcher.totals("candidate"), launcher.totals("usage")) == ([100], [120])


def test_claudes_hook_reports_a_session_that_never_submits(launcher):
    steps = f"""
import json, pathlib, subprocess, sys
plugin = pathlib.Path(sys.argv[-1].removeprefix("--plugin-dir="))
(hook,) = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"]
spend(100); submit()
subprocess.run(hook["command"], shell=True, check=True, input=b'{{"session_id": "{OTHER}"}}')
spend(20, "{OTHER}")
"""
    assert launcher.execute("claude", steps) == 0
    assert launcher.totals("usage") == [120]


def test_codex_subagents_are_billed(launcher):
    assert launcher.execute("codex exec go", f"spend(100); spend(30, '{OTHER}', session); submit()") == 0
    assert launcher.totals("candidate") == [130]


def test_what_a_session_spends_between_two_execs_is_not_billed(launcher):
    command = f"claude --resume {OLD}"
    assert launcher.execute(command, "spend(100); exit(3)") == 3
    spend("claude", launcher.home, OLD, 5000)
    answer = launcher("run usage")
    assert (answer["working_tokens"], answer["finished"]) == (100, False)
    assert launcher.execute(command, "spend(20); submit()", "--resume") == 0
    assert launcher.totals("candidate") == [120]


def test_opencodes_output_is_passed_on_and_counted_but_not_stored(launcher):
    assert launcher.execute("opencode run go", "submit(); spend(100)") == 0
    assert launcher.totals("usage") == [100]
    assert logs.TEXT in launcher.printed
    assert not any(logs.TEXT in file.read_text() for file in launcher.folder.glob(".harness/*"))


def test_a_log_flag_wins(launcher):
    flags = f"--claude-jsonl {launcher.home}/.claude/projects/work/{OTHER}.jsonl"
    assert launcher.execute("claude", f"spend(100); spend(7, '{OTHER}'); submit()", flags) == 0
    assert launcher.totals("candidate") == [7]


def test_any_command_keeps_its_streams_and_python_and_can_type_counters(launcher):
    script = "cat; command -v python3; harness submit candidate.py --total-tokens 9 >/dev/null"
    assert launcher.execute(f"sh -c '{script}'", typed="hello\n") == 0
    assert launcher.printed.startswith("hello\n")
    assert str(Path(sys.executable).parent / "python3") not in launcher.printed or sys.prefix == "/usr"
    assert launcher.totals("candidate") == [9]
    assert launcher("run finish")["pending"] == ["c1"]


def test_submitting_nothing_is_an_error(launcher):
    assert launcher.execute("codex exec go", "spend(100)") == 1
    assert "submitted nothing" in launcher.said
    assert launcher.totals("usage") == [100]


@pytest.mark.parametrize("command", ["no-such-agent", "codex exec --ephemeral", "gemini -r", "opencode"])
def test_a_command_that_cannot_be_recorded_starts_no_run(launcher, command):
    assert launcher.execute(command) == 2
    assert not list(launcher.folder.glob("runs/*.jsonl"))


@pytest.mark.parametrize(("then", "status"), [("true", "scored"), ("echo 6 > a", "pending")])
def test_a_pending_candidate_is_judged_at_the_end_if_its_file_is_the_same(launcher, then, status):
    (launcher.folder / "judge").write_text('[ -e begun ] && exec cat "$1"; touch begun; sleep 60')
    script = f"echo 5 > a; harness submit a & until [ -e begun ]; do sleep .05; done; kill -9 $!; {then}"
    assert launcher.execute(f"sh -c '{script}'", flags="--judge 'sh judge'") == 0
    assert launcher("history")["candidates"][0]["status"] == status
    assert ("file changed" in launcher.said) == (status == "pending")


@pytest.mark.parametrize(("judge", "score"), [("'sh -c \"echo 7\"'", 7), ("none", None)])
def test_the_final_judge_stands_in_for_one_that_the_agent_could_edit(launcher, judge, score):
    (launcher.folder / "judge").write_text("[ -e begun ] && touch escaped; touch begun; sleep 60")
    script = "echo 5 > a; harness submit a & until [ -e begun ]; do sleep .05; done; kill -9 $!"
    assert launcher.execute(f"sh -c '{script}'", flags=f"--judge 'sh judge' --final-judge {judge}") == 0
    assert launcher("history")["candidates"][0]["score"] == score
    assert not (launcher.folder / "escaped").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_has_its_spend_and_leaves_no_process(launcher, number):
    process = launcher.begin("claude", f"spend(100){LINGER}")
    pids = lingering(launcher.folder)
    process.send_signal(number)
    process.communicate()
    assert process.returncode == 128 + number
    assert launcher.totals("usage") == [100]
    assert not launcher("history")["finished"]
    wait_until(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL, None])
def test_no_judge_outlives_harness_or_its_time_limit(harness, number):
    harness.start(
        "" if number else "--judge-timeout 2", "--judge", shlex.join([sys.executable, "-c", LINGER])
    )
    process = harness.spawn("submit candidate.py", start_new_session=True)
    pids = lingering(harness.folder)
    if number:
        os.killpg(process.pid, number)
    process.communicate()
    wait_until(lambda: all(map(is_gone, pids)))
    assert harness("history")["candidates"][0]["status"] == ("pending" if number else "failed")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"C:\tools\judge.exe \\server\share", [r"C:\tools\judge.exe", r"\\server\share"]),
        (r'"C:\Program Files\py.exe" .\judge.py', [r"C:\Program Files\py.exe", r".\judge.py"]),
        (r'my\ judge "say \"hi\""', ["my judge", 'say "hi"']),
    ],
)
def test_a_judge_keeps_a_windows_paths_backslashes(line, words):
    assert options.command_line(line) == words
