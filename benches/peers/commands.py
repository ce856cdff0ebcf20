"""Comparisons of whole commands, from a file to a saved model."""

import json
import pickle
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import vowpalwabbit
from sklearn.linear_model import Perceptron, SGDClassifier

from inputs import gaussian, million_features, public
from measure import PERCEPTRON, WORK, Result, Row, best, output, peak_megabytes

MODEL = WORK / "model"


def split(path: Path) -> tuple[Path, Path]:
    """The first nine tenths of a file, to train on, and the rest, to score on."""
    lines = path.read_bytes().splitlines(keepends=True)
    header, cut = lines[: path.suffix == ".csv"], len(lines) * 9 // 10
    train, test = WORK / f"train{path.suffix}", WORK / f"test{path.suffix}"
    train.write_bytes(b"".join(lines[:cut]))
    test.write_bytes(b"".join(header + lines[cut:]))
    return train, test


def with_ours(train: Path, test: Path) -> Result:
    seconds = best(lambda: output([PERCEPTRON, "train", train, "-o", MODEL]))[0]
    report = json.loads(output([PERCEPTRON, "evaluate", MODEL, test, "--json"]))
    return Result(seconds, "ours", report["accuracy"])


def with_scikit_learn(train: Path, test: Path) -> Iterator[Result]:
    """Timed in this process, so starting Python and importing are free."""
    types = dict.fromkeys(pl.read_csv(train, n_rows=1).columns, pl.Float32)

    def read(path: Path) -> tuple[np.ndarray, np.ndarray]:
        frame = pl.read_csv(path, schema=types)
        return frame.drop("label").to_numpy(order="c"), frame["label"].to_numpy()

    def job(model: Perceptron | SGDClassifier) -> None:
        MODEL.write_bytes(pickle.dumps(model.fit(*read(train))))

    # Three epochs, as ours runs on sets of this size.
    for model in (Perceptron(max_iter=3, tol=None), SGDClassifier(max_iter=3, tol=None)):
        seconds = best(partial(job, model))[0]
        yield Result(seconds, "polars + scikit-learn", model.score(*read(test)))


def with_vowpal_wabbit(train: Path, test: Path) -> Result:
    """One pass with the hinge loss, on a copy in its own format, timed in this process."""
    for path in (train, test):
        path.with_suffix(".vw").write_bytes(re.sub(rb"(?m)^(\S+) ", rb"\1 | ", path.read_bytes()))

    def run(arguments: str) -> None:
        vowpalwabbit.Workspace(f"--quiet {arguments}").finish()

    data, answers = train.with_suffix(".vw"), WORK / "answers"
    seconds = best(lambda: run(f"-d {data} -f {MODEL} --loss_function hinge -b 20"))[0]
    run(f"-d {test.with_suffix('.vw')} -i {MODEL} -t --binary -p {answers}")
    truth = [float(line.split(" ", 1)[0]) for line in test.read_text().splitlines()]
    return Result(seconds, "Vowpal Wabbit", float(np.mean(np.loadtxt(answers) == truth)))


def with_liblinear(train: Path, test: Path) -> Result:
    """The primal solver of the squared hinge loss, which is its fastest on these files."""
    seconds = best(lambda: output(["liblinear-train", "-q", "-s", 2, "-B", 1, train, MODEL]))[0]
    said = output(["liblinear-predict", test, MODEL, WORK / "answers"])
    return Result(seconds, "LIBLINEAR", float(said.split()[2].rstrip("%")) / 100)


def train() -> Iterator[Row]:
    dense = gaussian(500_000, 64)
    files = split(dense.csv())
    from_csv = with_ours(*files)
    yield from (Row("dense CSV", from_csv, peer) for peer in with_scikit_learn(*files))
    cases = {"dense LIBSVM": dense.libsvm(), "1,000,000 features": million_features()}
    for name, path in (cases | {"a9a": public("wild/a9a")}).items():
        if path:
            files = split(path)
            result, peers = with_ours(*files), [with_vowpal_wabbit(*files), with_liblinear(*files)]
            yield from (Row(name, result, peer) for peer in peers)


def resources() -> Iterator[str]:
    """Time and peak memory of our commands alone, as Markdown."""

    def line(name: str, *arguments: object) -> str:
        command = [PERCEPTRON, *arguments]
        seconds = best(lambda: output(command))[0]
        return f"| {name} | {seconds * 1000:,.1f} ms | {peak_megabytes(command):,.0f} MB |"

    yield "| command | time | peak memory |\n|---|--:|--:|"
    yield line("`train builtin:sonar`", "train", "builtin:sonar")
    for rows in (100_000, 500_000, 1_000_000):
        data, size = gaussian(rows, 64).csv(), f"{rows:,} × 64 ({rows * 256 / 1e6:.0f} MB as f32)"
        yield line(f"`train`, {size}", "train", data, "-o", MODEL)
        yield line(f"`train --stream`, {rows:,} × 64", "train", data, "--stream")
        yield line(f"`predict`, {rows:,} × 64", "predict", MODEL, data)
    yield line("`predict --probabilities`, the same", "predict", MODEL, data, "--probabilities")
    yield line("`evaluate`, the same", "evaluate", MODEL, data)
    yield line("`train`, 1,000,000 features", "train", million_features(), "-o", MODEL)
    if a9a := public("clean/a9a.train.csv"):
        yield line("`check`, a9a", "check", a9a)
