"""Runs the comparisons and prints them as Markdown. Start it through `run`."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean

from matplotlib import pyplot

import commands
import library
from inputs import public
from measure import Result, Row

GROUPS: dict[str, tuple[str, Callable[[], Iterator[Row]]]] = {
    "classic": ("Classic rule, run-time width", library.classic),
    "fixed": ("Classic rule, fixed width", partial(library.classic, "classic-fixed")),
    "bandwidth": ("Classic rule against memory", library.bandwidth),
    "default": ("Default learner", library.default),
    "classes": ("Many classes", library.classes),
    "sparse": ("Sparse rows", library.sparse),
    "cv": ("10-fold cross-validation", library.cv),
    "predict": ("Batch prediction", library.predict),
    "one": ("One sample", library.one_sample),
    "dual": ("Dual form", library.dual),
    "kernel": ("RBF kernel", library.kernel),
    "load": ("CSV to matrix", library.load),
    "command": ("File to saved model", commands.train),
}


def cells(result: Result, units: int) -> str:
    time = result.seconds / units
    shown = f"{time * 1e9:,.1f} ns" if units > 1 else f"{time * 1e3:,.1f} ms"
    return f"{shown} | {'' if result.accuracy is None else f'{result.accuracy:.1%}'}"


def print_group(title: str, rows: Iterator[Row]) -> list[float]:
    print(f"\n### {title}\n\n| work | ours | right | peer | its time | right | ratio |")
    print("|---|--:|--:|---|--:|--:|--:|")
    ratios = []
    for row in rows:
        ours, peer = cells(row.ours, row.units), cells(row.peer, row.units)
        print(f"| {row.work} | {ours} | {row.peer.name} | {peer} | {row.ratio:.2f}× |", flush=True)
        ratios.append(row.ratio)
    if len(ratios) > 7 and title != GROUPS["command"][0]:
        print(f"| **geometric mean** | | | | | | **{geometric_mean(ratios):.2f}×** |")
    return ratios


def draw(ratios: dict[str, list[float]], path: str) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "peers"})
    figure, axes = pyplot.subplots(figsize=(8, 4.5), layout="constrained")
    for title, values in ratios.items():
        axes.plot(values, [title] * len(values), "o", color="#0072b2", alpha=0.6)
    axes.set(xscale="log", xlabel="Peer's time ÷ ours, a dot a case (further right is better)")
    axes.set_xticks([1, 3, 10, 30, 100, 300], ["1×", "3×", "10×", "30×", "100×", "300×"])
    axes.axvline(1, color="black", linewidth=1)
    axes.grid(alpha=0.3)
    axes.invert_yaxis()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    names = [*GROUPS, "resources"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=names, help=f"some of: {', '.join(names)}")
    parser.add_argument("--chart", help="draw the ratios to this SVG file")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(names):
        parser.error(f"no such group: {', '.join(unknown)}")
    if not public(""):
        print("PERCEPTRON_DATA is not set, so the cases on a9a and letter are left out.")

    chosen = [GROUPS[name] for name in arguments.groups if name in GROUPS]
    ratios = {title: print_group(title, rows()) for title, rows in chosen}
    if "resources" in arguments.groups:
        print("\n### Our commands alone\n", *commands.resources(), sep="\n")
    if arguments.chart:
        draw(ratios, arguments.chart)


if __name__ == "__main__":
    main()
