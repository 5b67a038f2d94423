"""Kernel helpers for one instance: the truth of conditions, and Mamdani inference."""

import math
from typing import Any

from hfusm.jit import helper, inlined
from hfusm.layout import ABOVE, AND, AT_MOST, BELOW, CONSTANT, NOT, OR, SOMEWHAT, STATE, TERM, VALUE, VERY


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


@helper
def centroid(output: Any, conclusions: Any, cuts: Any, curves: Any, outline: Any, bends: Any) -> Any:
    """The centre of the union of the terms, each cut off at its strength; the default when that is empty.

    As in scikit-fuzzy, the outline is straight between the sampled points and those where a term meets its own cut.
    `outline` and `bends` are scratch space with a place for each point.
    """
    points = output.points
    for point in range(points):
        outline[point] = 0.0
        bends[point] = 0.0
    for index in range(output.conclusion_start, output.conclusion_end):
        cut = cuts[index]
        if cut > 0.0:
            curve = curves[conclusions[index].curve :]
            for point in range(points):
                outline[point] = max(outline[point], min(curve[point], cut))
            for point in range(points - 1):
                bends[point] += 1.0 if (curve[point] >= cut) != (curve[point + 1] >= cut) else 0.0

    area, moment = 0.0, 0.0
    for point in range(points - 1):
        straight = 1.0 if bends[point] == 0.0 else 0.0
        piece, turning = _trapezium(point, 1.0, outline[point] * straight, outline[point + 1] * straight)
        area, moment = area + piece, moment + turning
    for point in range(points - 1):
        if bends[point] != 0.0:
            left, height = 0.0, outline[point]
            while left < 1.0:
                right, next_height = _next_bend(output, conclusions, cuts, curves, point, left)
                piece, turning = _trapezium(point + left, right - left, height, next_height)
                area, moment, left, height = area + piece, moment + turning, right, next_height
    if area < 1e-290:
        return output.default
    return output.low + (output.high - output.low) * min(1.0, moment / (area * (points - 1)))


@inlined
def _trapezium(left: float, width: float, first: float, second: float) -> tuple[float, float]:
    """Its area, and its moment about 0."""
    area = 0.5 * width * (first + second)
    return area, area * left + width * width * (first + 2.0 * second) / 6.0


@inlined
def _next_bend(output: Any, conclusions: Any, cuts: Any, curves: Any, point: int, left: float) -> tuple[float, float]:
    """The outline's next corner past `left`, as a fraction of the way to the next point, and its height there."""
    right, height = 1.0, 0.0
    for index in range(output.conclusion_start, output.conclusion_end):
        at, cut = conclusions[index].curve + point, cuts[index]
        if cut > 0.0 and (curves[at] >= cut) != (curves[at + 1] >= cut):
            crossing = (cut - curves[at]) / (curves[at + 1] - curves[at])
            if left < crossing < right:
                right = crossing
    for index in range(output.conclusion_start, output.conclusion_end):
        at = conclusions[index].curve + point
        height = max(height, min(cuts[index], curves[at] + (curves[at + 1] - curves[at]) * right))
    return right, height
