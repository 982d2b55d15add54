"""Invented, seeded run logs of a given shape, written once under .bench/."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).parents[2] / ".bench"
MODELS = ("claude-sonnet-4-6", "gpt-5.6-sol")


@dataclass(frozen=True)
class Shape:
    runs: int
    candidates: int
    groups: int = 10
    exercises: int = 1
    improving: float = 0.3
    """The share of candidates that beat their run's best."""


SHAPES = {
    "S": Shape(20, 50, groups=4),
    "M": Shape(200, 500),
    "L": Shape(1000, 1000),
    "XL": Shape(10_000, 1000),
    "one-long-run": Shape(1, 200_000, groups=1),
    "short-runs": Shape(5000, 5),
    "many-exercises": Shape(4000, 20, groups=4, exercises=1000),
    "many-groups": Shape(1000, 100, groups=200),
    "always-improving": Shape(200, 500, improving=1),
}


def attempts(shape, run):
    """Each candidate's working tokens, elapsed seconds and score. The score never falls, as a peer logs it."""
    rng = random.Random(run)
    ceiling, score, pace = rng.uniform(0.5, 1), rng.uniform(0, 0.2), rng.uniform(10, 120)
    tokens, seconds = 0, 0.0
    for _ in range(shape.candidates):
        tokens += rng.randint(1_000, 20_000)
        seconds += pace * rng.uniform(0.5, 1.5)
        if rng.random() < shape.improving:
            score += (ceiling - score) * rng.uniform(0, min(0.9, 20 / shape.candidates))
        yield tokens, seconds, score


def candidate_event(number, tokens, seconds, score):
    output, writes = tokens // 10, tokens // 5
    return {
        "type": "candidate",
        "candidate_id": f"c{number}",
        "score": score,
        "elapsed_seconds": round(seconds, 1),
        "input_tokens": tokens - output - writes,
        "output_tokens": output,
        "cache_creation_tokens": writes,
        "cache_read_tokens": tokens * 7,
        "total_tokens": tokens,
    }


def run_logs(name):
    shape, folder = SHAPES[name], BENCH / "logs" / name
    if not (folder / ".complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for run in range(shape.runs):
            group = run % shape.groups
            header = {
                "type": "run",
                "format": 1,
                "run_id": f"run{run:04d}",
                "exercise": f"invented-{run // shape.groups % shape.exercises}",
                "strategy": f"strategy-{group}",
                "model": MODELS[group % len(MODELS)],
                "direction": "max",
            }
            events = [candidate_event(number, *row) for number, row in enumerate(attempts(shape, run), 1)]
            lines = (
                json.dumps(event, separators=(",", ":")) for event in (header, *events, {"type": "finish"})
            )
            (folder / f"run{run:04d}.jsonl").write_text("\n".join(lines) + "\n")
        (folder / ".complete").touch()
    return folder
