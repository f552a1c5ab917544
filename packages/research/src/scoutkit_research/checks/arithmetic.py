"""Figures that a writer worked out. Code does the sum again, from figures that the sources give."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from scoutkit_research.checks.numbers import Number

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# What a sum may multiply or divide by without a source: the steps between units.
_FACTORS = frozenset([2, 7, 12, 24, 60, 100, 365, 1000, 1024, 3600])
_LONGEST_SUM = 200
_MOST_OPERANDS = 8
_DIGITS_FOR_THREE_OPERANDS = 4


def recomputed(expression: str, figure: Number, is_given: Callable[[float], bool]) -> str:
    """The sum with its result, if it gives the figure and uses only given values. Otherwise ""."""
    expression = expression.translate(str.maketrans("×x÷−", "**/-"))
    expression = max(
        re.sub(r"(?<=\d),(?=\d{3})", "", expression).split("="), key=lambda side: len(re.findall("[-+*/]", side))
    )
    try:
        tree = ast.parse(expression.strip()[:_LONGEST_SUM], mode="eval").body
        result = _value(tree, is_given) if isinstance(tree, ast.BinOp) else None
    except (SyntaxError, ValueError, ZeroDivisionError, OverflowError):
        return ""
    return _shown(ast.unparse(tree), result) if result is not None and _gives(result, figure) else ""


def find_sum(figure: Number, operands: Sequence[float]) -> tuple[str, tuple[float, ...]]:
    """A short sum of the operands that gives the figure, and those that it uses.

    Among many sums one gives any figure by chance, so the rounder the figure, the fewer are tried.
    """
    operands = [value for value in dict.fromkeys(operands) if value not in (0, 1)][:_MOST_OPERANDS]
    for form, used, result in _sums(figure, operands):
        if _gives(result, figure):
            return _shown(form.format(*map(written, used)), result), used
    return "", ()


def written(value: float) -> str:
    return f"{value:.10g}" if abs(value) < 1e10 else f"{value:.0f}"


def _sums(figure: Number, operands: list[float]) -> Iterator[tuple[str, tuple[float, ...], float]]:
    is_share = bool(figure.unit and figure.unit.measures == "share")
    for a, b in permutations(operands, 2):
        yield "{} + {}", (a, b), a + b
        yield "{} - {}", (a, b), a - b
        if is_share:
            yield "{} / {} * 100", (a, b), a / b * 100
            yield "({0} - {1}) / {1} * 100", (a, b), (a - b) / b * 100
            yield "({1} - {0}) / {1} * 100", (a, b), (b - a) / b * 100
        else:
            yield "{} * {}", (a, b), a * b
            yield "{} / {}", (a, b), a / b
    if len(re.sub(r"\D", "", figure.text).strip("0")) >= _DIGITS_FOR_THREE_OPERANDS and not figure.slack:
        for a, b, c in permutations(operands, 3):
            yield "{} + {} + {}", (a, b, c), a + b + c
            yield "{} + {} * {}", (a, b, c), a + b * c


def _value(node: ast.expr, is_given: Callable[[float], bool], *, is_factor: bool = False) -> float:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        scales = isinstance(node.op, ast.Mult | ast.Div)
        left = _value(node.left, is_given, is_factor=isinstance(node.op, ast.Mult) and _is_given(node.right, is_given))
        return _OPERATORS[type(node.op)](left, _value(node.right, is_given, is_factor=scales))
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, int | float) and (is_given(value) or (is_factor and value in _FACTORS)):
        return float(value)
    raise ValueError("not a sum of given figures")


def _is_given(node: ast.expr, is_given: Callable[[float], bool]) -> bool:
    return not isinstance(node, ast.Constant) or (isinstance(node.value, int | float) and is_given(node.value))


def _gives(result: float, figure: Number) -> bool:
    # A percentage is rounded to a whole number without saying so.
    slack = max(figure.slack, 0.5 if figure.unit and figure.unit.measures == "share" and figure.text.isdigit() else 0)
    return any(abs(result - value) <= max(slack, abs(value) * 1e-9) for value in figure.values)


def _shown(expression: str, result: float) -> str:
    return f"{expression} = {written(round(result, 4))}"
