"""Run by a peer's own Python: write a shape's runs in that peer's format.

python -m tests.benchmarks.feed_peer PEER SHAPE FOLDER
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

from tests.benchmarks.workloads import SHAPES, attempts

START = 1_700_000_000


def tensorboard(name, rows, folder):
    from tensorboard.compat.proto import event_pb2, summary_pb2
    from tensorboard.summary.writer.event_file_writer import EventFileWriter

    writer = EventFileWriter(str(folder / name), max_queue_size=len(rows) + 1)
    for tokens, seconds, score in rows:
        summary = summary_pb2.Summary(value=[{"tag": "score", "simple_value": score}])
        writer.add_event(event_pb2.Event(step=tokens, wall_time=START + seconds, summary=summary))
    writer.close()


def trackio(name, rows, _):
    from trackio.sqlite_storage import SQLiteStorage

    moments = [datetime.fromtimestamp(START + seconds, UTC).isoformat() for _, seconds, _ in rows]
    SQLiteStorage.bulk_log(
        "bench", name, [{"score": row[2]} for row in rows], [row[0] for row in rows], moments
    )


if __name__ == "__main__":
    peer, shape = globals()[sys.argv[1]], SHAPES[sys.argv[2]]
    for run in range(shape.runs):
        peer(f"run{run:04d}", list(attempts(shape, run)), Path(sys.argv[3]))
