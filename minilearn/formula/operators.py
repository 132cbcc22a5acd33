"""The table of operators: one meaning for each, and its spelling in each language.

No operator is "protected": 1/0 is infinite and ln(−1) is NaN. The functions include all those of
Shah et al. 2022, Table 2. Odd roots keep the sign, so cbrt(−27) = −3.

A spelling is a format string over the arguments. `{0:sum}` means that the first argument needs
brackets unless it binds at least as tightly as a sum; `printing` applies the rule.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

BINDINGS = ("choice", "and", "sum", "product", "power", "atom")  # from loosest to tightest
COMPARISONS = ("le", "lt", "ge", "gt")
CONDITIONS = (*COMPARISONS, "and")


@dataclass(frozen=True)
class Operator:
    """One row of the table. `code` stands for it in compiled loops, and `label` in drawings."""

    name: str
    code: int
    arity: int
    meaning: Callable[..., Any]
    label: str
    binding: str
    text: str
    latex: str
    python: str
    excel: str


OPERATORS: dict[str, Operator] = {}


def _define(name: str, arity: int, meaning: Callable[..., Any], *spellings: str) -> None:
    OPERATORS[name] = Operator(name, len(OPERATORS), arity, meaning, *spellings)


def _function(
    name: str, meaning: Callable[..., Any], latex: str, python: str, excel: str, arity: int = 1
) -> None:
    """An operator written name(a) or name(a, b). A bare word is spelled as a call of that word."""
    slots = "{0}" if arity == 1 else "{0}, {1}"
    text, python, excel = (s if "{" in s else f"{s}({slots})" for s in (name, python, excel))
    latex = latex if "{0" in latex else rf"{latex}\left({slots}\right)"
    _define(name, arity, meaning, name, "atom", text, latex, python, excel)


def _whole_power(name: str, n: int, meaning: Callable[..., Any], label: str) -> None:
    spellings = [f"{{0:atom}}{power}" for power in (f"^{n}", f"^{n}", f"**{n}", f"^{n}")]
    _define(name, 1, meaning, label, "power", *spellings)


def _comparison(name: str, meaning: Callable[..., Any], label: str, sign: str, latex: str) -> None:
    spellings = [f"{{0:sum}} {between} {{1:sum}}" for between in (sign, latex, sign, sign)]
    _define(name, 2, meaning, label, "choice", *spellings)


# Each row: name, [arity,] meaning, [label, binding, text,] LaTeX, Python, Excel.
# Python and Excel keep the brackets of a + (b + c), so that they round as `evaluate` does.
# fmt: off
_define("add", 2, np.add, "+", "sum",
        "{0:sum} + {1:sum}", "{0:sum} + {1:sum}",
        "{0:sum} + {1:product}", "{0:sum} + {1:product}")
_define("sub", 2, np.subtract, "−", "sum", *["{0:sum} - {1:product}"] * 4)
_define("mul", 2, np.multiply, "×", "product",
        "{0:product}*{1:unsigned}", r"{0:product} \cdot {1:unsigned}",
        "{0:product} * {1:power}", "{0:product}*{1:power}")
_define("div", 2, np.divide, "÷", "product",
        "{0:product}/{1:power}", r"\frac{{{0}}}{{{1}}}",
        "{0:product} / {1:power}", "{0:product}/{1:power}")
_define("neg", 1, np.negative, "−", "product",  # Excel reads -x^2 as (-x)^2
        "-{0:unsigned}", "-{0:unsigned}", "-{0:unsigned}", "-{0:atom}")
_define("inv", 1, lambda a: 1 / a, "1/x", "product",
        "1/{0:power}", r"\frac{{1}}{{{0}}}", "1 / {0:power}", "1/{0:power}")

_whole_power("square", 2, lambda a: a * a, "x²")
_whole_power("cube", 3, lambda a: a * a * a, "x³")
_whole_power("pow4", 4, lambda a: (a * a) * (a * a), "x⁴")
_whole_power("pow5", 5, lambda a: (a * a) * (a * a) * a, "x⁵")
_define("power", 2, np.power, "^", "power",  # the exponent is a positive whole number
        "{0:atom}^{1}", "{0:atom}^{{{1}}}", "{0:atom}**{1}", "{0:atom}^{1}")

_function("sqrt", np.sqrt, r"\sqrt{{{0}}}", "np.sqrt", "SQRT")
_function("cbrt", np.cbrt, r"\sqrt[3]{{{0}}}", "np.cbrt", "(SIGN({0})*ABS({0})^(1/3))")
_function("root4", lambda a: np.sqrt(np.sqrt(a)), r"\sqrt[4]{{{0}}}",
          "np.sqrt(np.sqrt({0}))", "SQRT(SQRT({0}))")
_function("root5", lambda a: np.sign(a) * np.abs(a) ** 0.2, r"\sqrt[5]{{{0}}}",
          "(np.sign({0}) * np.abs({0})**0.2)", "(SIGN({0})*ABS({0})^0.2)")

_function("exp", np.exp, r"\exp", "np.exp", "EXP")
_function("ln", np.log, r"\ln", "np.log", "LN")
_function("log10", np.log10, r"\log_{{10}}", "np.log10", "LOG10")
_define("log1p", 1, np.log1p, "ln(1+x)", "atom",
        "ln(1 + {0:sum})", r"\ln\left(1 + {0:sum}\right)", "np.log1p({0})", "LN(1 + {0:product})")

_function("sin", np.sin, r"\sin", "np.sin", "SIN")
_function("cos", np.cos, r"\cos", "np.cos", "COS")
_function("tan", np.tan, r"\tan", "np.tan", "TAN")
_function("cot", lambda a: 1 / np.tan(a), r"\cot", "(1 / np.tan({0}))", "(1/TAN({0}))")
_function("sec", lambda a: 1 / np.cos(a), r"\sec", "(1 / np.cos({0}))", "(1/COS({0}))")
_function("cosh", np.cosh, r"\cosh", "np.cosh", "COSH")
_function("tanh", np.tanh, r"\tanh", "np.tanh", "TANH")
_function("coth", lambda a: 1 / np.tanh(a), r"\coth", "(1 / np.tanh({0}))", "(1/TANH({0}))")
# Overflow is an error in Excel, so these two stop at e⁷⁰⁰, where their value is below 1e-303.
_function("sech", lambda a: 1 / np.cosh(a), r"\operatorname{{sech}}",
          "(1 / np.cosh({0}))", "(1/COSH(MIN(ABS({0}), 700)))")
_function("logsig", lambda a: 1 / (1 + np.exp(-a)), r"\operatorname{{logsig}}",
          "(1 / (1 + np.exp(-{0:unsigned})))", "(1/(1 + EXP(-MAX({0}, -700))))")

_function("abs", np.abs, r"\left|{0}\right|", "np.abs", "ABS")
_function("min", np.minimum, r"\min", "np.minimum", "MIN", arity=2)
_function("max", np.maximum, r"\max", "np.maximum", "MAX", arity=2)
_function("fill", lambda a, b: np.where(np.isnan(a), b, a), r"\operatorname{{fill}}",
          "np.where(np.isnan({0}), {1}, {0})", "IF(ISNUMBER({0}), {0}, {1})", arity=2)

_comparison("le", np.less_equal, "≤", "<=", r"\le")
_comparison("lt", np.less, "<", "<", "<")
_comparison("ge", np.greater_equal, "≥", ">=", r"\ge")
_comparison("gt", np.greater, ">", ">", ">")
_define("and", 2, np.logical_and, "and", "and",
        "{0} and {1}", r"{0} \text{{ and }} {1}", "{0:and} & {1:and}", "AND({0}, {1})")
_define("where", 3, np.where, "if", "choice",
        "if {0} then {1:sum} else {2}",
        r"\begin{{cases}} {1} & \text{{if }} {0} \\ {2} & \text{{otherwise}} \end{{cases}}",
        "np.where({0}, {1}, {2})", "IF({0}, {1}, {2})")
# fmt: on
