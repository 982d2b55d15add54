"""Start a run, run its agent and finish the run, for `harness run exec`."""

import json
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import click

from dashboard.errors import UserError
from dashboard.runner import clients, processes, recording, storage
from dashboard.runner.agent_process import path_with_harness, run_agent
from dashboard.runner.responses import Answers
from dashboard.runner.run_log import RunLog, locked, now
from dashboard.runner.sessions import SESSION_VARIABLES
from dashboard.runner.starting import StartFlags, start_run
from dashboard.runner.workspace import EXEC_VARIABLE, LocalRun, SessionSearch


def execute(start: StartFlags, command: Sequence[str], final_judge: list[str] | None) -> int:
    """Return the exit code for `harness`. Standard output is the agent's, so the answer goes to standard error."""
    if not (program := shutil.which(command[0])):
        raise UserError(f"There is no program {command[0]} to run. Install it, or give its full path.")
    client = clients.recognise([program, *command[1:]])
    if client.agent and not start.agent_log:
        clients.plan_log(client)
        start = replace(start, found_agent=client.agent)
    path = path_with_harness()
    run, _ = start_run(start)
    advice = (
        "The run may lack its last spend. Once there is room to write, record that with `harness run usage` "
        "or `harness run finish`, or go on with --resume."
    )
    with storage.advising(advice):
        return _run_to_end(run, client, path, final_judge)


def _run_to_end(run: LocalRun, client: clients.Client, path: str, final_judge: list[str] | None) -> int:
    earlier_candidates = len(RunLog(run.log).candidates)
    try:
        code = _run_client(run, client, path)
        if final_judge != ["none"]:
            recording.judge_pending(run, final_judge or run.settings.judge)
    except BaseException:
        processes.kill_descendants()
        _close(run, is_finished=False)
        with suppress(OSError):
            click.echo("The run was cut off. Its spend is recorded, and it stays unfinished.", err=True)
        raise
    log = _close(run, is_finished=code == 0)
    click.echo(json.dumps({**Answers(log).run(), "log": str(run.log)}, indent=2), err=True)
    if code:
        click.echo(f"Error: The agent exited with code {code}, so the run stays unfinished.", err=True)
    elif len(log.candidates) == earlier_candidates:
        click.echo("Error: The agent submitted nothing. Check that it may run `harness submit`.", err=True)
        return 1
    return code


def _run_client(run: LocalRun, client: clients.Client, path: str) -> int:
    variables = {"HARNESS_RUN": run.settings.identity["run_id"], EXEC_VARIABLE: str(run.file("run"))}
    # The session of an agent that started `harness` is not this run's.
    inherited = {name: value for name, value in os.environ.items() if name not in SESSION_VARIABLES.values()}
    if client.log_root:
        run.save_search(SessionSearch(str(client.log_root), time.time(), client.session_ids))
    notes = _Notes(run, client.agent)
    code = run_agent(
        client.command(variables), inherited | variables | {"PATH": path}, client.watched, notes.hear
    )
    notes.write()
    return code


class _Notes:
    """What an agent's output says of its usage. What a full disk refuses is kept, and tried again."""

    def __init__(self, run: LocalRun, agent: str | None) -> None:
        self._run, self._agent = run, agent
        self._is_announced = False
        self._session: str | None = None
        self._steps = b""

    def hear(self, line: bytes) -> None:
        if self._agent == "opencode":
            self._steps += line if _is_step(line) else b""
        elif not self._is_announced and (session := clients.announced_session(line)):
            self._is_announced, self._session = True, session
        # An error here would end the relay of the agent's output, and so block the agent.
        with suppress(OSError):
            self.write()

    def write(self) -> None:
        if self._steps:
            self._run.captured_log.touch()
            storage.append_lines(self._run.captured_log, self._steps)
            self._steps = b""
        if self._session:
            with locked(self._run.log):
                self._run.add_session(self._session)
            self._session = None


def _is_step(line: bytes) -> bool:
    """Whether a line of opencode's output counts a request. The others hold prompts and code."""
    with suppress(ValueError, AttributeError):
        return json.loads(line).get("type") in ("step_start", "step_finish")
    return False


def _close(run: LocalRun, is_finished: bool) -> RunLog:
    with locked(run.log) as log:
        events = recording.final_usage_events(run, log)
        # The agent may have finished the run itself, before it spent its last or was cut off.
        if is_finished != log.finished:
            events.append({"type": "finish" if is_finished else "resume", "at": now()})
        log.append(*events)
        if run.search():
            run.settings.paused = True
            run.save()
            run.file("search").unlink()
    return log
