"""A Claude Code plugin that tells the run of each session as it starts, such as after `/clear`.

A plugin adds to the user's settings and hooks, where a `--settings` flag could replace theirs.
"""

import json
import shlex
import sys
from pathlib import Path

from dashboard.atomic_write import write_atomically
from dashboard.full_disk import exit_with_error
from dashboard.runner import storage
from dashboard.runner.run_log import locked
from dashboard.runner.workspace import executed_run


def write_plugin() -> Path:
    """Return the plugin's folder."""
    folder = storage.cache_folder() / "claude-plugin"
    hook = {"type": "command", "command": shlex.join([sys.executable, "-P", "-m", __name__])}
    files = {
        folder / ".claude-plugin/plugin.json": {"name": "scorebench-harness"},
        folder / "hooks/hooks.json": {"hooks": {"SessionStart": [{"hooks": [hook]}]}},
    }
    for file, content in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, [json.dumps(content).encode()])
    return folder


if __name__ == "__main__" and (run := executed_run()):
    try:
        with locked(run.log):
            run.add_session(json.load(sys.stdin)["session_id"])
    except OSError as error:
        exit_with_error(f"harness could not note this session, and may miss its spend: {error.strerror}.", 1)
