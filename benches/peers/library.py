"""Comparisons of library calls, on data that is in memory."""

from collections.abc import Hashable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import mlpack
import numpy as np
import polars as pl
import river.linear_model
import sklearn
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from inputs import Table, gaussian, million_features, public, table
from measure import Result, Row, best, ours

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)

SHAPES = [(208, 60), (2000, 4), (10_000, 16), (4000, 64), (500, 512)]
LARGE_SHAPES = [(200_000, 64), (2_000_000, 20), (60_000, 784)]


def epochs_for(rows: int) -> int:
    """Enough that the peers' fixed costs do not count against them."""
    return max(10, 1_000_000 // rows)


def fit(model: Any, x: Any, y: Any) -> Result:  # noqa: ANN401
    """scikit-learn's time in whichever precision is faster."""
    copies = [x.astype(precision) for precision in (np.float32, np.float64)]
    seconds = min(best(partial(model.fit, copy, y))[0] for copy in copies)
    return Result(seconds, "scikit-learn", model.score(copies[-1], y))


def fit_mlpack(data: Table, epochs: int) -> Result:
    x = data.x.astype(np.float64)
    train = partial(mlpack.perceptron, training=x, labels=data.y, max_iterations=epochs)
    seconds, trained = best(train)
    predicted = mlpack.perceptron(input_model=trained["output_model"], test=x)["predictions"]
    return Result(seconds, "mlpack", float(np.mean(predicted == data.y)))


@cache
def classic_peers(rows: int, width: int) -> dict[bool, Result]:
    """The faster peer, by whether rows are shuffled. mlpack never shuffles, yet counts for both."""
    data, epochs = gaussian(rows, width), epochs_for(rows)
    unshuffled = fit_mlpack(data, epochs)
    perceptron = partial(Perceptron, max_iter=epochs, tol=None)
    return {s: min(unshuffled, fit(perceptron(shuffle=s), data.x, data.y)) for s in (False, True)}


def classic(task: str = "classic") -> Iterator[Row]:
    for rows, width in SHAPES + LARGE_SHAPES:
        path, epochs = gaussian(rows, width).raw(), epochs_for(rows)
        for shuffle, peer in classic_peers(rows, width).items():
            result = ours(task, path, width=width, epochs=epochs, shuffle=shuffle)
            order = "shuffled" if shuffle else "file order"
            yield Row(f"{rows:,} × {width}, {order}", result, peer, rows * epochs)


def bandwidth() -> Iterator[Row]:
    for rows, width in LARGE_SHAPES:
        data = gaussian(rows, width)
        path = data.raw()
        with threadpool_limits(1):
            read = min(ours("read", path, width=width).seconds, best(data.x.max)[0])
        result = ours("classic", path, width=width, epochs=10, shuffle=False)
        yield Row(f"{rows:,} × {width}", result, Result(10 * read, "reading it"), 10 * rows)


def default() -> Iterator[Row]:
    for rows, width in SHAPES + LARGE_SHAPES:
        data, epochs = gaussian(rows, width), epochs_for(rows)
        peer = fit(SGDClassifier(average=True, max_iter=epochs, tol=None), data.x, data.y)
        result = ours("default", data.raw(), width=width, epochs=epochs)
        yield Row(f"{rows:,} × {width}", result, peer, rows * epochs)


def classes() -> Iterator[Row]:
    for rows, width, count in [(50_000, 64, 10), (20_000, 16, 26), (20_000, 64, 26)]:
        data = gaussian(rows, width, count)
        peer = fit(Perceptron(max_iter=20, tol=None, n_jobs=-1), data.x, data.y)
        result = ours("classic", data.raw(), width=width, epochs=20)
        yield Row(f"{rows:,} × {width}, {count} classes", result, peer, rows * 20)


def sparse() -> Iterator[Row]:
    cases = [("a9a", public("wild/a9a"), 50), ("1,000,000 features", million_features(), 10)]
    for name, path, epochs in cases:
        if path:
            x, y = load_svmlight_file(path)
            x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
            peer = fit(Perceptron(max_iter=epochs, tol=None), x, y)
            yield Row(name, ours("classic", path, epochs=epochs), peer, len(y) * epochs)


def cv() -> Iterator[Row]:
    for rows, width in [(208, 60), (200_000, 64)]:
        data = gaussian(rows, width)
        model = make_pipeline(StandardScaler(), Perceptron(max_iter=20, tol=None))
        validate = partial(cross_val_score, model, data.x, data.y, cv=10)
        runs = [best(partial(validate, n_jobs=jobs)) for jobs in (1, -1)]
        peer = min(Result(seconds, "scikit-learn", scores.mean()) for seconds, scores in runs)
        yield Row(f"{rows:,} × {width}", ours("cv", data.raw(), width=width, epochs=20), peer)


def predict() -> Iterator[Row]:
    for count in (2, 10):
        data = gaussian(500_000, 64, count)
        model = Perceptron(max_iter=1, tol=None).fit(data.x, data.y)
        seconds, predicted = best(partial(model.predict, data.x))
        peer = Result(seconds, "scikit-learn", float(np.mean(predicted == data.y)))
        blas = Result(best(partial(np.matmul, data.x, model.coef_.T.squeeze()))[0], "BLAS")
        result = ours("predict", data.raw(), width=64)
        yield from (Row(f"{count} classes", result, other, 500_000) for other in (peer, blas))


def one_sample() -> Iterator[Row]:
    data = gaussian(1000, 64)
    path, model = data.raw(), river.linear_model.Perceptron()
    rows: list[dict[Hashable, float]] = [dict(enumerate(x)) for x in data.x.tolist()]
    samples = list(zip(rows, map(bool, data.y), strict=True))
    for call in ("predict", "learn"):
        plain = ours(f"{call}-plain", path, width=64)
        peer = Result(plain.seconds, "iterator loop", plain.accuracy)
        for api, name in [("fixed", "fixed size"), ("dynamic", "run-time size")]:
            result = ours(f"{call}-{api}", path, width=64)
            yield Row(f"{call}, {name}", result, peer, 1000)
    seconds = best(lambda: [model.learn_one(x, y) for x, y in samples])[0]
    accuracy = sum(model.predict_one(x) == y for x, y in samples) / 1000
    yield Row("learn, run-time size", result, Result(seconds, "river", accuracy), 1000)


def load() -> Iterator[Row]:
    path = gaussian(500_000, 64).csv()
    types = dict.fromkeys(pl.read_csv(path, n_rows=1).columns, pl.Float32)
    seconds = best(lambda: pl.read_csv(path, schema=types).drop("label").to_numpy(order="c"))[0]
    yield Row(f"{path.stat().st_size / 1e6:.0f} MB", ours("load", path), Result(seconds, "polars"))


def dual() -> Iterator[Row]:
    # In f64 from the text, which is where scikit-learn needs exactly this many epochs.
    sonar = pl.read_csv(Path(__file__).parents[2] / "crates/perceptron-data/data/sonar.csv")
    x, y = sonar[:, :-1].to_numpy(order="c"), sonar[:, -1].to_numpy()
    model = Perceptron(max_iter=275_227, tol=None, shuffle=False)
    peer = Result(best(lambda: model.fit(x, y))[0], "scikit-learn", model.score(x, y))
    yield Row("Sonar", ours("dual", "builtin:sonar", epochs=1_000_000, shuffle=False), peer)


def kernel() -> Iterator[Row]:
    train_path, test_path = public("clean/letter.train.csv"), public("clean/letter.test.csv")
    if train_path and test_path:
        train, test = table(train_path), table(test_path)
        model = make_pipeline(StandardScaler(), SVC())
        fitting = best(lambda: model.fit(train.x, train.y))[0]
        predicting, accuracy = best(lambda: model.score(test.x, test.y))
        for call, seconds in [("fit", fitting), ("predict", predicting)]:
            result = ours(f"rbf-{call}", train_path, test=str(test_path))
            yield Row(f"letter, {call}", result, Result(seconds, "SVC", accuracy))
