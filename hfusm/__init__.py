"""Hierarchical fuzzy state machines, written in YAML and run in batches."""

from typing import TYPE_CHECKING, Any

from hfusm.definition.compiler import compile_machine
from hfusm.definition.loading import load, loads
from hfusm.definition.schema import json_schema
from hfusm.explain import Explanation
from hfusm.machine import Machine
from hfusm.problems import DefinitionError, Mark, Problem, Problems, UsageError
from hfusm.statechart import Host, State
from hfusm.variables import Variable

if TYPE_CHECKING:
    from hfusm.runtime.run import Run

__all__ = [
    "DefinitionError",
    "Explanation",
    "Host",
    "Machine",
    "Mark",
    "Problem",
    "Problems",
    "Run",
    "State",
    "UsageError",
    "Variable",
    "compile_machine",
    "json_schema",
    "load",
    "loads",
]


def __getattr__(name: str) -> Any:
    """`Run` brings in numba, which is slow to import and which checking a file does not need."""
    if name != "Run":
        raise AttributeError(f"module 'hfusm' has no attribute {name!r}")
    from hfusm.runtime.run import Run

    return Run
