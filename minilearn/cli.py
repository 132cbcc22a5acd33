"""The command line. Each command imports what it needs, so that --help answers at once."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from minilearn import __version__

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # not every console can show "²"
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (ValueError, OSError, MemoryError) as error:
        print(f"minilearn: {str(error) or 'There is not enough memory.'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nminilearn: stopped.", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # drafts are already gone; do not wait for threads in mid-step
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "minilearn", description="Predict the strength of rock and concrete from a lab table."
    )
    parser.add_argument("--version", action="version", version=f"minilearn {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, text: str) -> Any:
        subparser = commands.add_parser(name, help=text, description=text)
        subparser.set_defaults(run=run)
        return subparser.add_argument

    add = command("compare", _compare, "compare models on your table, and write a report")
    add("file", metavar="FILE", help="CSV, TSV, xlsx, xls or ARFF")
    add("--target", required=True, metavar="COLUMN", help="the column to predict")
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    columns: dict[str, Any] = {"metavar": "A,B", "nargs": "+", "action": "extend"}
    add("--inputs", help="use just these columns", **columns)
    add("--ignore", help="leave these columns out", **columns)
    add("--groups", help="columns that name a specimen, or 'none' (default: find them)", **columns)
    _add_comparing_options(add)
    _add_reading_options(add)

    add = command("demo", _demo, "the same, on the concrete table that ships with minilearn")
    add("--out", default="minilearn-demo", metavar="DIR", help="default: minilearn-demo")
    _add_comparing_options(add)

    add = command("predict", _predict, "add predictions, intervals and a range flag to a table")
    add("model", metavar="MODEL", help="best.model, from compare")
    add("file", metavar="FILE", help="a table with the model's input columns")
    add("--out", metavar="FILE", help=".csv, .tsv or .xlsx (default: print CSV)")
    add("--level", type=float, default=0.9, help="the intervals' coverage (default: 0.9)")
    _add_reading_options(add)

    add = command("reproduce", _reproduce, "run a paper's protocol, beside honest validation")
    add("study", choices=["rock", "concrete"])
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add("--data", metavar="FILE", help="your table (default: a simulated stand-in)")
    add("--column", action="append", default=[], metavar="SYMBOL=NAME", help="such as Vp=velocity")
    add("--full", action="store_true", help="run all of the concrete paper's GEP generations")
    add("--seed", type=int, default=0, help="default: 0")
    _add_reading_options(add)

    add = command("course", _course, "hand out the lessons and exercises")
    add("folder", metavar="DIR")

    add = command("grade", _grade, "mark exercises; this runs the students' code")
    add(
        "path",
        metavar="PATH",
        help="an exercise file, one student's folder, or a folder of students",
    )
    add("--out", metavar="FILE", help="the CSV file for a class's marks")
    return parser


def _add_comparing_options(add: Any) -> None:
    add("--models", metavar="A,B", help="short names, such as kelm-gwo,forest,gep (default: all)")
    add("--folds", type=int, default=5, help="default: 5")
    add("--seed", type=int, default=0, help="default: 0")


def _add_reading_options(add: Any) -> None:
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if it is unclear")


def _compare(options: argparse.Namespace) -> None:
    from minilearn.tables import find_column, read_cells

    cells = read_cells(options.file, options.sheet, options.decimal)
    columns = list(cells.typed)
    target = find_column(columns, options.target)
    inputs, ignore = _find_columns(options.inputs, columns), _find_columns(options.ignore, columns)
    is_keyword = options.groups in (["auto"], ["none"])
    groups = options.groups[0] if is_keyword else _find_columns(options.groups, columns) or "auto"
    # A column that is not used stays text, so that a stray word in it stops nothing.
    unused = {name for name in columns if name in ignore or (inputs and name not in inputs)}
    table = cells.clean(labels=unused - {target})
    _compare_and_report(table, target, options, inputs=inputs or None, ignore=ignore, groups=groups)


def _find_columns(typed: list[str] | None, columns: list[str]) -> list[str]:
    """The columns that the user means. Commas part names, unless they belong to one."""
    from minilearn.tables import find_column

    found = []
    for text in typed or []:
        try:
            found.append(find_column(columns, text))
        except ValueError:
            found += [find_column(columns, name) for name in text.split(",") if name.strip()]
    return found


def _demo(options: argparse.Namespace) -> None:
    from minilearn.datasets import load_concrete

    table = load_concrete()
    _compare_and_report(table, table.columns[-1], options)


def _compare_and_report(
    table: Any, target: str, options: argparse.Namespace, **choices: Any
) -> None:
    from minilearn.comparison import compare
    from minilearn.report.comparison import MAIN_FILES, check_folder

    check_folder(options.out, MAIN_FILES)
    print(f"Comparing models on {len(table):,} rows.", file=sys.stderr)
    result = compare(
        table, target, options.models, folds=options.folds, random_state=options.seed, **choices
    )
    print(result, flush=True)
    print(f"\nThe report is {result.report(options.out)}")


def _predict(options: argparse.Namespace) -> None:
    from minilearn.evaluate.predict_file import predict_file

    reading = {"sheet": options.sheet, "decimal": options.decimal}
    for note in predict_file(options.model, options.file, options.out, options.level, **reading):
        print(note, file=sys.stderr)


def _reproduce(options: argparse.Namespace) -> None:
    from minilearn.papers import reproduce
    from minilearn.tables import read_table

    if not all("=" in pair for pair in options.column):
        raise ValueError("Write --column as SYMBOL=NAME, such as --column Vp=velocity.")
    columns = dict(pair.split("=", 1) for pair in options.column)
    table = read_table(options.data, options.sheet, options.decimal) if options.data else None
    print(reproduce(options.study, options.out, table, columns, options.full, options.seed))


def _course(options: argparse.Namespace) -> None:
    from minilearn.course import hand_out

    print(hand_out(options.folder))


def _grade(options: argparse.Namespace) -> None:
    from minilearn.course import grade

    print(grade(options.path, options.out))
