"""Kernel helpers for one instance: the truth of conditions, and Mamdani inference."""

import math
from typing import Any

import numpy as np

from altiverse_kernels.jit import helper, inlined
from hfusm.runtime.layout import ABOVE, AND, AT_MOST, BELOW, CONSTANT, NOT, OR, SOMEWHAT, STATE, TERM, VALUE, VERY


@helper
def evaluate(code: Any, start: int, end: int, curves: Any, values: Any, cells: Any, stack: Any) -> None:
    """Run postfix code. It holds conditions one after another, so their truths are left in order on `stack`."""
    top = -1
    for index in range(start, end):
        step = code[index]
        operation = step.operation
        if operation < NOT:
            top += 1
            if operation == TERM:
                position = (values[step.source] - step.low) * step.scale * (step.points - 1)
                stack[top] = _membership(curves, step.curve, step.points, position)
            elif operation == CONSTANT:
                stack[top] = step.number
            elif operation == STATE:
                stack[top] = cells[step.source].activation
            else:
                stack[top] = _measure(step, values[step.source])
        elif operation == AND:
            top -= 1
            stack[top] = min(stack[top], stack[top + 1])
        elif operation == OR:
            top -= 1
            stack[top] = max(stack[top], stack[top + 1])
        elif operation == VERY:
            stack[top] *= stack[top]
        elif operation == SOMEWHAT:
            stack[top] = math.sqrt(stack[top])
        else:
            stack[top] = 1.0 - stack[top]


@inlined
def _membership(curves: Any, curve: int, points: int, position: float) -> Any:
    below = min(int(position + 1e-9), points - 1)
    fraction = position - below
    if fraction < 1e-9 or below == points - 1:  # on a point, so rounding must not bring in its neighbour
        return curves[curve + below]
    return min(1.0, curves[curve + below] * (1.0 - fraction) + curves[curve + below + 1] * fraction)


@inlined
def _measure(step: Any, value: float) -> Any:
    if step.operation == VALUE:
        return min(1.0, (value - step.low) * step.scale)
    if step.operation == BELOW:
        return 1.0 if value < step.number else 0.0
    if step.operation == AT_MOST:
        return 1.0 if value <= step.number else 0.0
    if step.operation == ABOVE:
        return 1.0 if value > step.number else 0.0
    return 1.0 if value >= step.number else 0.0


@inlined
def rules_changed(output: Any, truths: Any, earlier: Any) -> bool:
    """Compare the truths of the rules for `output` with those of the last tick, and keep them."""
    changed = False
    for index in range(output.conclusion_start, output.conclusion_end):
        changed |= earlier[index] != truths[index - output.conclusion_start]
        earlier[index] = truths[index - output.conclusion_start]
    return changed


@inlined
def fire_rules(output: Any, conclusions: Any, truths: Any, strengths: Any, fired: Any) -> int:
    """List in `fired` each term of `output` that a rule concludes, cut at the strongest, and count them."""
    count = 0
    for index in range(output.conclusion_start, output.conclusion_end):
        conclusion, truth = conclusions[index], truths[index - output.conclusion_start]
        strengths[conclusion.rule] = truth
        term = fired[count]
        term.curve = conclusion.curve
        term.cut = max(0.0 if conclusion.is_first else term.cut, truth * conclusion.weight)
        count += conclusion.is_last & (term.cut > 0.0)
    return count


@helper
def centroid(output: Any, fired: Any, curves: Any, outline: Any, bends: Any) -> Any:
    """The centre of the union of the `fired` terms, each cut off at its strength; the default when that is empty.

    As in scikit-fuzzy, the outline is straight between the sampled points and those where a term meets its own cut.
    `outline` and `bends` are scratch space with a place for each point. Lengths are in steps between points.
    """
    last = output.points - 1
    for point in range(last + 1):
        outline[point] = 0.0
        bends[point] = False
    for term in range(len(fired)):
        curve, cut = curves[fired[term].curve :], fired[term].cut
        for point in range(last + 1):
            outline[point] = max(outline[point], min(curve[point], cut))
        for point in range(last):
            bends[point] |= (curve[point] >= cut) != (curve[point + 1] >= cut)

    # The trapezium rule over every step, in a form that vectorises; then the few steps that bend are done again.
    area = -0.5 * (outline[0] + outline[last])
    moment = (outline[0] - outline[last]) / 6.0 - 0.5 * last * outline[last]
    for point in range(last + 1):
        area += outline[point]
        moment += outline[point] * np.int32(point)
    for point in range(last):
        if bends[point]:
            piece, turning = _trapezium(point, 1.0, outline[point], outline[point + 1])
            area, moment, left, height = area - piece, moment - turning, 0.0, outline[point]
            while left < 1.0:
                right, next_height = _next_bend(fired, curves, point, left)
                piece, turning = _trapezium(point + left, right - left, height, next_height)
                area, moment, left, height = area + piece, moment + turning, right, next_height
    if area < 1e-290:
        return output.default
    return output.low + (output.high - output.low) * min(1.0, moment / (area * last))


@inlined
def _trapezium(left: float, width: float, first: float, second: float) -> tuple[float, float]:
    """Its area, and its moment about 0."""
    area = 0.5 * width * (first + second)
    return area, area * left + width * width * (first + 2.0 * second) / 6.0


@inlined
def _next_bend(fired: Any, curves: Any, point: int, left: float) -> tuple[float, float]:
    """The outline's next corner past `left`, as a fraction of the way to the next point, and its height there."""
    right, height = 1.0, 0.0
    for term in range(len(fired)):
        at = fired[term].curve + point
        crossing = (fired[term].cut - curves[at]) / (curves[at + 1] - curves[at])  # infinite or NaN where level
        right = crossing if (left < crossing) & (crossing < right) else right
    for term in range(len(fired)):
        at = fired[term].curve + point
        height = max(height, min(fired[term].cut, curves[at] + (curves[at + 1] - curves[at]) * right))
    return right, height
