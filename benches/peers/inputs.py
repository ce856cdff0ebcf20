"""The data that both sides get. Generated files are kept between runs."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file

from measure import WORK


@dataclass(frozen=True)
class Table:
    x: NDArray[np.float32]
    y: NDArray[np.int64]
    name: str

    def raw(self) -> Path:
        """The rows as `ours.rs` reads them."""
        path = WORK / "rows.f32"
        np.column_stack([self.x, self.y.astype(np.float32)]).tofile(path)
        return path

    def csv(self) -> Path:
        path = WORK / f"{self.name}.csv"
        if not path.exists():
            pl.DataFrame(self.x).with_columns(label=self.y).write_csv(path, float_precision=5)
        return path

    def libsvm(self) -> Path:
        path = WORK / f"{self.name}.svm"
        if not path.exists():
            cells = [pl.format(f"{i + 1}:{{}}", f"column_{i}") for i in range(self.x.shape[1])]
            frame = pl.DataFrame(self.x.astype(np.float64).round(5))
            lines = frame.select(pl.Series("label", 2 * self.y - 1), *cells)
            lines.write_csv(path, include_header=False, separator=" ")
        return path


def gaussian(rows: int, width: int, classes: int = 2) -> Table:
    """Rows labelled by a hidden linear model, with 5 % of the labels changed."""
    random = np.random.default_rng([rows, width, classes])
    x = random.standard_normal((rows, width), dtype=np.float32)
    y = (x @ random.standard_normal((width, classes), dtype=np.float32)).argmax(axis=1)
    y = (y + (random.random(rows) < 0.05)) % classes
    # One contradiction keeps the set inseparable, so that no side converges and stops early.
    x[-1], y[-1] = x[0], (y[0] + 1) % classes
    return Table(x, y, f"{rows}x{width}x{classes}")


def million_features(rows: int = 100_000, per_row: int = 100) -> Path:
    """A LIBSVM file whose features are as uneven in frequency as words are."""
    path = WORK / "million.svm"
    if not path.exists():
        random, width = np.random.default_rng(0), 1_000_000
        ranks = np.sort((width - per_row) * random.random((rows, per_row)) ** 3).astype(np.int32)
        indices = random.permutation(width).astype(np.int32)[ranks + np.arange(per_row)]
        values = random.random(rows * per_row).round(3) + 0.125
        starts = np.arange(0, rows * per_row + 1, per_row)
        x = csr_matrix((values, np.sort(indices).ravel(), starts), shape=(rows, width))
        scores = x @ random.standard_normal(width)
        y = (scores > np.median(scores)) ^ (random.random(rows) < 0.05)
        dump_svmlight_file(x, 2 * y - 1, str(path), zero_based=False)
    return path


def public(name: str) -> Path | None:
    """A file of the public sets, if PERCEPTRON_DATA says where they are."""
    folder = os.environ.get("PERCEPTRON_DATA")
    return Path(folder, name) if folder else None


def table(path: Path) -> Table:
    """A CSV file of numbers, with a header and `label` last."""
    frame = pl.read_csv(path, infer_schema_length=None)
    x = np.ascontiguousarray(frame.drop("label").to_numpy(), dtype=np.float32)
    return Table(x, np.unique(frame["label"].to_numpy(), return_inverse=True)[1], path.stem)
