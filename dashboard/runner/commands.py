"""The commands of `harness`. Each returns its answer, which is printed as JSON."""

import json
import os
from pathlib import Path
from typing import Any

import click

from dashboard import __version__
from dashboard.accounting.prices import load_prices
from dashboard.errors import UserError
from dashboard.runner import options, recording, statuses, storage
from dashboard.runner.agents.meter import Meter
from dashboard.runner.options import USAGE_ADVICE, log_options, run_option, usage_options
from dashboard.runner.responses import Answer, Answers
from dashboard.runner.run_log import RunLog
from dashboard.runner.starting import StartFlags, start_run
from dashboard.runner.workspace import LocalRun, find_run
from dashboard.schema.fields import DIRECTIONS, USAGE_FIELDS


def _selected(run_name: str | None) -> LocalRun:
    run_name = run_name or click.get_current_context().find_root().params["run_name"]
    return find_run(run_name or os.environ.get("HARNESS_RUN"))


@click.group(epilog=USAGE_ADVICE, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@run_option
def harness(run_name: str | None) -> None:
    """Record a coding agent's candidates and spend for ScoreBench Dashboard. Answers are JSON."""


@harness.result_callback()
def _print_answer(answer: Answer, run_name: str | None) -> None:
    with storage.advising("The command was carried out, but its answer could not be printed."):
        click.echo(json.dumps(answer, indent=2))


@harness.group()
def run() -> None:
    """Start a run, record its usage or finish it, or do all three around an agent."""


_START_OPTIONS = [
    click.option(
        "--id", "run_id", required=True, type=options.name, help="The run's name, such as its seed."
    ),
    click.option("--model", required=True, type=options.name, help="The model, as its provider spells it."),
    click.option("--exercise", type=options.name, help="What the agent works on."),
    click.option("--strategy", type=options.name, help="What is being compared. Default: the model."),
    click.option("--effort", type=options.name, help="The reasoning effort."),
    click.option("--harness", type=options.name, help="The coding agent."),
    click.option("--direction", type=click.Choice(DIRECTIONS), help="Which scores are better. Assumed: max."),
    click.option("--score-name", type=options.name, help="What the score measures."),
    click.option(
        "--judge",
        type=options.command_line,
        metavar="CMD",
        help="Run with the submitted path added, and no shell. The last line that it prints is the score.",
    ),
    click.option("--judge-timeout", type=options.seconds, help="The judge's time limit. Default: 600."),
    click.option("--reports", type=options.name, metavar="DIR", default="runs", help="Default: runs."),
    click.option("--resume", is_flag=True, help="Continue the run if it exists."),
]


def _start_options(command: options.Command) -> options.Command:
    command = log_options(command)
    for option in reversed(_START_OPTIONS):
        command = option(command)
    return command


def _start_flags(
    reports: str, resume: bool, judge: list[str] | None, judge_timeout: float | None, **flags: Any
) -> StartFlags:
    agent_log = options.pop_agent_log(flags)
    return StartFlags(options.given(flags), Path(reports), resume, judge, judge_timeout, agent_log)


@run.command()
@_start_options
def start(**flags: Any) -> Answer:
    """Start a run.

    An agent log is read again on each submit, usage and finish, less what it holds now. It need not exist
    yet. A log folder must be new or empty, and this run's alone.
    """
    given = _start_flags(**flags)
    started, resumed = start_run(given)
    return {**given.header, "log": str(started.log), "resumed": resumed}


@run.command("exec", context_settings={"allow_interspersed_args": False})
@_start_options
@click.option(
    "--final-judge",
    type=options.command_line,
    metavar="CMD",
    help="Judges what is pending at the end, outside the agent's sandbox. Default: --judge. `none` leaves it pending.",
)
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
def execute(command: tuple[str, ...], final_judge: list[str] | None, **flags: Any) -> None:
    """Start a run, run the agent COMMAND, and finish the run.

    The log of claude, codex, gemini or opencode is found without a flag. It is an error if the agent fails
    or submits nothing. A run that fails or is interrupted stays unfinished.
    """
    from dashboard.runner import executing

    click.get_current_context().exit(executing.execute(_start_flags(**flags), command, final_judge))


@run.command(epilog=USAGE_ADVICE)
@run_option
@usage_options
def usage(run_name: str | None, **flags: Any) -> Answer:
    """Record what the whole run has spent. The last call holds."""
    return recording.record_usage(_selected(run_name), options.pop_usage(flags))


@run.command()
@run_option
def finish(run_name: str | None) -> Answer:
    """Mark the run as finished, reading its agent log once more. Names any pending candidates."""
    return recording.finish(_selected(run_name))


@harness.command(epilog=USAGE_ADVICE)
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--score", type=options.number, help="Without it the run's judge scores, or it is pending.")
@click.option("--label", type=options.text, help="A short name for the candidate.")
@click.option("--notes", type=options.text, help="What was tried.")
@click.option("--idempotency-key", type=options.name, help="A retry with this key adds no second candidate.")
@click.option("--meta", type=options.pair, metavar="K=V", multiple=True, help="A value to show. Repeats.")
@run_option
@usage_options
def submit(run_name: str | None, **flags: Any) -> Answer:
    """Record the file at PATH as a candidate: its name and hash, not its content."""
    usage = options.pop_usage(flags)
    return recording.submit(_selected(run_name), recording.Submission(usage=usage, **flags))


@harness.command(context_settings={"ignore_unknown_options": True})  # so that -5 is a score
@click.argument("candidate_id", metavar="ID")
@click.argument("value", metavar="N", type=options.number)
@run_option
def score(candidate_id: str, value: float, run_name: str | None) -> Answer:
    """Give candidate ID the score N."""
    return statuses.set_score(_selected(run_name), candidate_id, value)


@harness.command()
@click.argument("candidate_id", metavar="[ID]", required=False)
@click.option("--reason", required=True, type=options.name, help="Why it must not count.")
@run_option
def invalidate(candidate_id: str | None, reason: str, run_name: str | None) -> Answer:
    """Stop a candidate from counting. Default: the latest."""
    return statuses.invalidate(_selected(run_name), candidate_id, reason)


@harness.command()
@click.argument("candidate_id", metavar="ID")
@click.option("--reason", required=True, type=options.name, help="Why it counts after all.")
@run_option
def reinstate(candidate_id: str, reason: str, run_name: str | None) -> Answer:
    """Let an invalidated candidate count again."""
    return statuses.reinstate(_selected(run_name), candidate_id, reason)


@harness.command()
@run_option
def history(run_name: str | None) -> Answer:
    """Print the run's candidates, each with its status changes."""
    return Answers(RunLog(_selected(run_name).log)).history()


@harness.command()
@run_option
def best(run_name: str | None) -> Answer:
    """Print the run's best candidate."""
    return Answers(RunLog(_selected(run_name).log)).best()


@harness.command()
@log_options
@click.option("--model", type=options.name, default="unknown", help="For requests whose log names none.")
def tokens(model: str, **flags: Any) -> Answer:
    """Print the usage in an agent log."""
    if (agent_log := options.pop_agent_log(flags)) is None:
        raise click.UsageError("Name the log with a flag such as --claude-jsonl or --codex-jsonl.")
    agent, path = agent_log
    if not path.exists():
        raise UserError(f"{path} does not exist. {options.AGENT_LOGS[agent].replace('A ', 'Name a ', 1)}")
    meter = Meter(agent, [str(path)])
    meter.refresh()
    found = meter.usage(model, final=True)
    found["cost_caveat"] = meter.cost_caveat(model, load_prices())
    found["working_tokens"] = found.get("total_tokens")
    return {name: found.get(name) for name in USAGE_FIELDS if name not in ("cached_input_tokens", "cost_usd")}
