"""Conditions and rules as trees, and their truth in plain numpy. The kernels compute the same from tables."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from hfusm.problems import Mark
from hfusm.variables import Variable

Operator = Literal["term", "value", "state", "constant", "<", "<=", ">", ">=", "not", "very", "somewhat", "and", "or"]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
HEDGES: dict[str, Any] = {"not": lambda truth: 1 - truth, "very": np.square, "somewhat": np.sqrt}


@dataclass(frozen=True, eq=False)
class Condition:
    """`name` is a variable, or the path of a state; `text` is this part as it was written."""

    operator: Operator
    text: str
    mark: Mark
    operands: tuple["Condition", ...] = ()
    name: str = ""
    term: str = ""
    number: float = 0.0

    def __str__(self) -> str:
        return self.text

    def leaves(self) -> Iterator["Condition"]:
        if not self.operands:
            yield self
        for operand in self.operands:
            yield from operand.leaves()

    def clauses(self) -> Iterator["Condition"]:
        """The parts that `and` and `or` join, each with its hedges."""
        if sum(1 for _ in self.leaves()) == 1:
            yield self
        else:
            for operand in self.operands:
                yield from operand.clauses()

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(leaf.name for leaf in self.leaves() if leaf.operator not in ("state", "constant")))

    def truth(self, variables: Mapping[str, Variable], values: Mapping[str, Any], states: Mapping[str, Any]) -> Any:
        """From 0 to 1, given each variable's value and each state's activation, as numbers or arrays."""
        truths = [operand.truth(variables, values, states) for operand in self.operands]
        if self.operator in ("and", "or"):
            return reduce(np.minimum if self.operator == "and" else np.maximum, truths)
        if self.operator in HEDGES:
            return HEDGES[self.operator](truths[0])
        if self.operator == "constant":
            return self.number
        if self.operator == "state":
            return states[self.name]
        variable = variables[self.name]
        low, high = variable.range
        value = np.clip(values[self.name], low, high)
        if self.operator == "term":
            return np.interp(value, variable.universe, variable.curve(self.term))
        if self.operator == "value":
            return (value - low) / (high - low)
        return COMPARISONS[self.operator](value, self.number) * 1.0


class Conclusion(NamedTuple):
    """`output is hedges term`, with hedges in the order written."""

    output: str
    term: str
    hedges: tuple[str, ...] = ()
    weight: float = 1.0


class Rule(NamedTuple):
    text: str
    condition: Condition
    conclusions: tuple[Conclusion, ...]
    mark: Mark

    def __str__(self) -> str:
        return self.text
