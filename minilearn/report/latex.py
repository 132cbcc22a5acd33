"""Tables for a paper. They need the booktabs and amsmath packages."""

from minilearn.formula.symbols import latex_text


def latex_table(
    header: list[str], rows: list[list[str]], is_number: list[bool], caption: str
) -> str:
    """A `table` environment in which every cell stays text, whatever it holds."""

    def line(cells: list[str]) -> str:
        return " & ".join(latex_text(cell) for cell in cells) + r" \\"

    alignment = "".join("r" if flag else "l" for flag in is_number)
    lines = [
        r"\begin{table}\centering\footnotesize",
        rf"\caption{{{latex_text(caption)}}}",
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
