"""Tables for a paper. They need the booktabs package."""

from minilearn.formula.symbols import latex_escaped


def latex_table(
    header: list[str], rows: list[list[str]], is_number: list[bool], caption: str
) -> str:
    """A `table` environment in which every cell stays text, whatever it holds."""

    def line(cells: list[str]) -> str:
        first, *others = map(latex_escaped, cells)  # braces keep a leading [ or * from the last \\
        return " & ".join([f"{{{first}}}", *others]) + r" \\"

    alignment = "".join("r" if flag else "l" for flag in is_number)
    lines = [
        r"\begin{table}\centering\footnotesize",
        rf"\caption{{{latex_escaped(caption)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(header),
        r"\midrule",
        *map(line, rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
