"""Timing, and calling our side."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

TARGET = Path(os.environ["CARGO_TARGET_DIR"])
WORK = TARGET / "peers"
PERCEPTRON = TARGET / "release" / "perceptron"

T = TypeVar("T")


@dataclass(frozen=True, order=True)
class Result:
    """One side's best time. Results sort by it."""

    seconds: float
    name: str
    accuracy: float | None = None


@dataclass(frozen=True)
class Row:
    """One line of the comparison. Times are shown for one of `units`, such as rows visited."""

    work: str
    ours: Result
    peer: Result
    units: int = 1

    @property
    def ratio(self) -> float:
        return self.peer.seconds / self.ours.seconds


def best(work: Callable[[], T]) -> tuple[float, T]:
    """The least time of at least three runs and a third of a second, as our side takes it."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) >= 3 and sum(times) > 0.33:
            return min(times), result


def output(command: Sequence[object]) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def ours(task: str, path: Path | str, **job: object) -> Result:
    """Runs a job of `ours.rs`."""
    job = {"task": task, "path": str(path), "epochs": 1, "shuffle": True} | job
    answer = json.loads(output([TARGET / "release" / "examples" / "ours", json.dumps(job)]))
    return Result(answer["seconds"], "ours", answer["accuracy"])


def peak_megabytes(command: Sequence[object]) -> float:
    report = WORK / "peak"
    output(["/usr/bin/time", "--format=%M", f"--output={report}", *command])
    return int(report.read_text()) * 1024 / 1e6
