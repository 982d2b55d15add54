"""Write the demo: invented runs, the same every time. No model was run to make them.

python data_fixtures/make_demo.py [FOLDER]
"""

import json
import math
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

RUNS_PER_STRATEGY = 5
START = datetime(2026, 12, 7, 9, tzinfo=UTC)
INVENTED = {"data": "invented"}


@dataclass(frozen=True)
class Exercise:
    name: str
    score_name: str
    direction: str
    naive: float
    ideal: float
    decimals: int | None
    ideas: tuple[str, ...]


@dataclass(frozen=True)
class Strategy:
    name: str
    model: str
    harness: str
    reports: str
    """Which usage its runner gives, and so which cost method applies."""
    warm_up: int
    """Working tokens before the first candidate."""
    stride: int
    candidates: int
    reach: float
    pace: float


# fmt: off
EXERCISES = (
    Exercise("kernel-scheduling", "cycles", "min", 4200, 1050, None, (
        "unroll the inner loop", "pack independent loads", "software-pipeline the hash", "hoist constants",
        "reorder by critical path", "fuse multiply and add", "reuse scratch registers", "vectorise the gather")),
    Exercise("log-compression", "compression ratio", "max", 3.1, 9.8, 2, (
        "delta-code timestamps", "train a dictionary", "split into columns", "model template ids",
        "pack addresses", "order-2 context mixing", "run-length levels")),
    Exercise("route-planning", "tour length (km)", "min", 9400, 7150, None, (
        "2-opt passes", "or-opt moves", "neighbour lists", "double-bridge kicks", "greedy start", "anneal longer")),
)
STRATEGIES = (
    Strategy("profile-first", "claude-sonnet-4-6", "claude-code", "breakdown", 95_000, 42_000, 15, 0.90, 0.24),
    Strategy("rapid-iteration", "gpt-5.4", "codex", "inclusive", 18_000, 27_000, 26, 0.72, 0.19),
    Strategy("plan-then-build", "claude-opus-4-6", "claude-code", "reported", 120_000, 46_000, 10, 0.96, 0.40),
    Strategy("best-of-n", "gemini-3.1-pro-preview", "custom", "aggregate", 70_000, 88_000, 13, 0.62, 0.26),
    Strategy("self-review", "grok-4.6", "grok", "final-only", 50_000, 46_000, 14, 0.78, 0.21),
    Strategy("rapid-iteration", "local-coder-32b", "custom", "breakdown", 15_000, 24_000, 16, 0.42, 0.16),
)
# fmt: on


def usage(strategy: Strategy, working: int, *, final: bool = False) -> dict[str, Any]:
    output = round(working * 0.16)
    writes = round(working * 0.62) if strategy.model.startswith("claude") else 0
    fresh = working - output - writes
    reads = round(working * (5 + working / 90_000))
    parts = {
        "input_tokens": fresh,
        "output_tokens": output,
        "cache_creation_tokens": writes,
        "cache_read_tokens": reads,
    }
    total = {"total_tokens": working, "tokens_total_source": f"{strategy.harness}_usage".replace("-", "_")}
    match strategy.reports:
        case "inclusive":
            return {
                "input_tokens": fresh + reads,
                "cached_input_tokens": reads,
                "output_tokens": output,
            } | total
        case "reported":
            billed = (fresh * 5 + output * 25 + writes * 6.25 + reads * 0.5) * 1.04e-6
            return parts | total | {"cost_usd": round(billed, 4)}
        case "aggregate":
            return total
        case "final-only" if not final:
            return {"working_tokens": working, "tokens_total_source": total["tokens_total_source"]}
    return parts | total


def events(exercise: Exercise, strategy: Strategy, seed: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(f"{exercise.name} {strategy.name} {strategy.model} {seed}")
    suits = random.Random(f"{exercise.name} {strategy.name}").uniform(-0.1, 0.07)
    reach = min(1.0, rng.gauss(strategy.reach + suits * (exercise is not EXERCISES[0]), 0.04))
    started = START + timedelta(days=EXERCISES.index(exercise), hours=seed)
    yield {
        "type": "run", "format": 1, "run_id": f"seed-{seed}", "exercise": exercise.name, "strategy": strategy.name,
        "model": strategy.model, "harness": strategy.harness, "direction": exercise.direction,
        "score_name": exercise.score_name, "started_at": started.isoformat(),
    }  # fmt: skip

    def score(quality: float) -> float:
        return round(exercise.naive * math.pow(exercise.ideal / exercise.naive, quality), exercise.decimals)

    unfinished = (strategy.name, seed) == ("self-review", 5)
    working, quality, active, waited = round(strategy.warm_up * rng.uniform(0.7, 1.3)), 0.0, 0.0, 0.0
    for number in range(1, round(strategy.candidates * (0.6 if unfinished else rng.uniform(0.8, 1.15))) + 1):
        active, waited = working / 260 * (1 + seed / 25), waited + rng.uniform(20, 90)
        event: dict[str, Any] = {
            "type": "candidate",
            "candidate_id": f"c{number}",
            "label": rng.choice(exercise.ideas),
        }
        luck = rng.random()
        cheats = (strategy.name, seed, number) == ("rapid-iteration", 2, 9)
        if cheats:
            event["score"] = score(1.6)
        elif luck < 0.09:
            event |= {
                "status": "failed",
                "notes": rng.choice(("Wrong output on a hidden case.", "The judge timed out.")),
            }
        elif luck < 0.62 or not quality:
            quality += (reach - quality) * min(0.9, strategy.pace * rng.uniform(0.6, 2.2))
            event["score"] = score(quality)
        else:
            event["score"] = score(quality * rng.uniform(0.88, 0.99))
        elapsed = round(active + waited)
        when = (started + timedelta(seconds=elapsed)).isoformat()
        times = {"submitted_at": when, "elapsed_seconds": elapsed, "active_seconds": round(active)}
        yield event | times | usage(strategy, working) | {"meta": INVENTED}
        if cheats:
            reason = "It reads the expected output."
            yield {
                "type": "status",
                "candidate_id": f"c{number}",
                "status": "invalidated",
                "reason": reason,
                "at": when,
            }
        working += round(strategy.stride * rng.uniform(0.5, 1.5))
    yield {"type": "usage"} | usage(strategy, working, final=True)
    if not unfinished:
        yield {"type": "finish"}


def write_demo(folder: Path) -> None:
    for exercise in EXERCISES:
        (folder / exercise.name).mkdir(parents=True, exist_ok=True)
        for strategy in STRATEGIES:
            for seed in range(1, RUNS_PER_STRATEGY + 1):
                lines = (
                    json.dumps(event, separators=(",", ":")) + "\n"
                    for event in events(exercise, strategy, seed)
                )
                (folder / exercise.name / f"{strategy.name}-{strategy.model}-{seed}.jsonl").write_text(
                    "".join(lines)
                )


if __name__ == "__main__":
    write_demo(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("demo"))
