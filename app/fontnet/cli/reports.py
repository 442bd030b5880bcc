"""Printing build reports and the paper's tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from fontnet.cli.output import format_count, print_line, print_table, print_warning, show_progress
from fontnet.core.progress import ProgressCallback
lazy from fontnet.analysis.statistics_results import Comparison, Tables
lazy from fontnet.ingest.report import BuildReport, NothingToBuildError

_ORDINALS = ("1st", "2nd", "3rd", "4th", "5th")


@contextmanager
def show_build_progress() -> Iterator[ProgressCallback]:
    """Show a build's progress, and list the unusable files if it builds nothing."""
    try:
        with show_progress() as progress:
            yield progress
    except NothingToBuildError as error:
        _print_build_problems(error.report)
        raise


def _print_build_problems(report: BuildReport) -> None:
    for file in report.without_chars:
        print_warning(f"passed over {file}: it has none of the characters")
    for file, cause in report.partial:
        print_warning(f"read part of {file}: {cause}")
    for file, cause in report.skipped:
        print_warning(f"skipped {file}: {cause}")


def print_build_report(
    report: BuildReport, collection_name: str, print_summary: Callable[[str], None] = print_line
) -> None:
    """Print a build's problems on standard error, and its counts with `print_summary`."""
    _print_build_problems(report)
    file_counts = {
        "unchanged": report.unchanged,
        "without the characters": len(report.without_chars),
        "skipped": len(report.skipped),
    }
    phrases = [f"read {format_count(report.read, 'file')}"]
    phrases += [f"{count:,} {outcome}" for outcome, count in file_counts.items() if count]
    faces = format_count(report.faces, "face")
    print_summary(f"{collection_name} holds {faces}: {', '.join(phrases)}.")
    if report.set_aside:
        faces = format_count(report.set_aside, "face")
        print_summary(f"Set aside illegible glyphs of {faces}; build --keep-all keeps them.")


def print_paper_tables(tables: Tables) -> None:
    names, comparison = tables.names, tables.comparison
    size_rows: list[Sequence[object]] = [
        (f"T_D = {level.td:g}", level.clusters, *(cluster.size for cluster in level.largest))
        for level in tables.levels
    ]
    if comparison:
        sizes = comparison.k_means.sizes
        size_rows.append(("K-means", len(sizes), *sizes[: len(_ORDINALS)]))
    print_table(
        f"Cluster sizes for {tables.text!r}, {format_count(tables.nodes, 'node')} (table 1)",
        ("", "Clusters", *_ORDINALS),
        size_rows,
    )
    print_table(
        "Typical fonts of the largest clusters (figure 11)",
        ("T_D", "Size", "By closeness", "By eccentricity", "By betweenness"),
        (
            (
                f"{level.td:g}",
                cluster.size,
                names[cluster.closeness],
                names[cluster.eccentricity],
                names[cluster.betweenness],
            )
            for level in tables.levels
            for cluster in level.largest
        ),
    )
    if path := tables.path:
        steps = ["", *(f"{step:.3f}" for step in path.steps)]
        rows = zip(steps, map(names.get, path.nodes), strict=True)
        print_table(f"A path of length {path.length:.3f} (figure 7)", ("Step", "Font"), rows)
    histogram = [(degree, count) for degree, count in enumerate(tables.degrees.histogram) if count]
    print_table("Degrees (figure 8)", ("Degree", "Nodes"), histogram)
    hub_rows = [(histogram[-1][0], names[hub]) for hub in tables.degrees.hubs]
    print_table("Hubs (figure 9)", ("Degree", "Font"), hub_rows)
    if comparison:
        _print_comparison(comparison, tables.levels[0].td)


def _print_comparison(comparison: Comparison, td: float) -> None:
    partitions = {"Network": comparison.network, "K-means": comparison.k_means}
    print_table(
        f"The network at T_D = {td:g} against K-means",
        (
            "",
            f"Clusters of 2 to {comparison.small_size}",
            "Nodes in their nearest neighbour's cluster",
        ),
        (
            (name, partition.small_clusters, partition.neighbours_together)
            for name, partition in partitions.items()
        ),
    )
    layouts = {"Map": comparison.map, "PCA scatter": comparison.scatter}
    print_table(
        "Nodes drawn beside their true nearest neighbour",
        ("", "As the nearest point", "Among the five nearest"),
        ((name, layout.as_nearest, layout.among_five) for name, layout in layouts.items()),
    )
