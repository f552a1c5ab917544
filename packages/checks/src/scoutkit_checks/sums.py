"""Does a sum again that a model states. It never looks for one, since among many sums one gives any figure."""

import ast
import operator
import re
from collections.abc import Callable, Collection

from scoutkit_checks.values import Value

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# What a sum may multiply or divide by without a source: the steps between units.
_FACTORS = frozenset([2, 7, 12, 24, 60, 100, 365, 1000, 1024, 3600])
_LONGEST_SUM = 200


def recomputed(expression: str, figure: Value, given: Collection[float]) -> tuple[str, set[float]]:
    """The sum with its result, and its operands, if it gives the figure from given values alone. Otherwise ""."""
    expression = re.sub(r"(?<=\d),(?=\d{3})", "", expression.translate(str.maketrans("×x÷−", "**/-")))
    expression = max(expression.split("="), key=lambda side: len(re.findall("[-+*/]", side)))
    try:
        tree = ast.parse(expression.strip()[:_LONGEST_SUM], mode="eval").body
        result = _value(tree, given) if isinstance(tree, ast.BinOp) else None
    except (SyntaxError, ValueError, ZeroDivisionError, OverflowError):
        return "", set()
    if result is None or not figure.is_near(result):
        return "", set()
    operands = {_value(node, given, is_factor=True) for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return f"{ast.unparse(tree)} = {round(result, 4):.12g}", operands


def _value(node: ast.expr, given: Collection[float], *, is_factor: bool = False) -> float:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        right_is_given = not isinstance(node.right, ast.Constant) or node.right.value in given
        left = _value(node.left, given, is_factor=isinstance(node.op, ast.Mult) and right_is_given)
        right = _value(node.right, given, is_factor=isinstance(node.op, ast.Mult | ast.Div))
        return _OPERATORS[type(node.op)](left, right)
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, int | float) and (value in given or (is_factor and value in _FACTORS)):
        return float(value)
    raise ValueError("not a sum of given figures")
