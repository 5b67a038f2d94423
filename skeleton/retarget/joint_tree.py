"""Somebody else's skeleton, and the limbs that its shape alone reveals."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, permutations, product

import numpy as np

from skeleton.core.humanoid import Doubles
from skeleton.retarget.bone_names import Meaning, read_name
from skeleton.retarget.matrices import across, size, unit

Chain = list[int]
Pair = tuple[Chain, Chain]


@dataclass(frozen=True, eq=False)
class Tree:
    """Joints in one pose, in any unit and orientation. Parents come before their children."""

    names: list[str]
    parents: list[int]  # -1 for a root
    positions: Doubles  # (joints, 3)
    flesh: Doubles  # (joints,) how many vertices each moves; all zero where there is no mesh
    centres: Doubles  # (joints, 3) the middle of that flesh, or the joint itself

    @classmethod
    def bare(cls, names: list[str], parents: list[int], positions: Doubles) -> "Tree":
        return cls(names, parents, positions, np.zeros(len(names)), positions)

    @cached_property
    def meanings(self) -> list[Meaning]:
        return [read_name(name) for name in self.names]

    @cached_property
    def children(self) -> list[list[int]]:
        """Without animators' handles, unless flesh hangs from them."""
        children: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents):
            if parent >= 0 and (self.burden[joint] > 0 or not self.meanings[joint].control):
                children[parent].append(joint)
        return children

    @cached_property
    def burden(self) -> Doubles:
        """The flesh of each joint and all below it."""
        burden = self.flesh.copy()
        for joint in reversed(range(len(burden))):
            if self.parents[joint] >= 0:
                burden[self.parents[joint]] += burden[joint]
        return burden

    @cached_property
    def reach(self) -> Doubles:
        """The length of the longest way down from each joint."""
        reach = np.zeros(len(self.names))
        for joint in reversed(range(len(reach))):
            reach[joint] = max((reach[child] + self.gap(joint, child) for child in self.children[joint]), default=0)
        return reach

    def gap(self, a: int, b: int) -> float:
        return size(self.positions[a] - self.positions[b])

    def middle(self, *joints: int) -> Doubles:
        return np.asarray(self.positions[list(joints)].mean(0))

    def ancestors(self, joint: int) -> list[int]:
        """Nearest first."""
        line = []
        while (joint := self.parents[joint]) >= 0:
            line.append(joint)
        return line

    def descendants(self, joint: int) -> list[int]:
        """Nearest first."""
        found = list(self.children[joint])
        for member in found:
            found.extend(self.children[member])
        return found

    def fork(self, *joints: int) -> int:
        """The lowest joint from which all these hang, or -1."""
        others = [{joint, *self.ancestors(joint)} for joint in joints[1:]]
        line = [joints[0], *self.ancestors(joints[0])]
        return next((joint for joint in line if all(joint in other for other in others)), -1)

    def chain(self, joint: int) -> Chain:
        """The longest way down from a joint."""
        chain = [joint]
        while below := self.children[chain[-1]]:
            chain.append(max(below, key=lambda child: self.reach[child] + self.gap(chain[-1], child)))
        return chain

    def long_tip(self, limb: int) -> int | None:
        """A "foot" or "hand" straight below a limb's top, and as long as that: it is really the shin or forearm."""
        chain = self.chain(limb)
        if len(chain) > 2 and self.meanings[chain[1]].role in ("foot", "hand"):
            return chain[1] if self.gap(chain[1], chain[2]) > 0.8 * self.gap(limb, chain[1]) else None
        return None


def limbs_by_shape(tree: Tree) -> tuple[Pair, Pair] | None:
    """The legs and the arms, each as its upper, lower and (if it has one) end joint, in no order of sides."""
    best, best_score = None, 0.0
    for legs, arms in permutations(_twin_chains(tree), 2):
        low, high = (tree.middle(left[0], right[0]) for left, right in (legs, arms))
        hips, chest = tree.parents[legs[0][0]], tree.parents[arms[0][0]]
        if hips == chest or {*legs[0], *legs[1]} & {*arms[0], *arms[1], *tree.ancestors(arms[0][0])}:
            continue
        up = unit(high - low)
        drop = (low - tree.middle(legs[0][-1], legs[1][-1])) @ up
        rise = (tree.middle(arms[0][-1], arms[1][-1]) - high) @ up
        # Pigtails and wings come in pairs too: arms have a head above them, and often fingers.
        headed = any(child not in (arms[0][0], arms[1][0]) for child in tree.children[chest])
        fingered = any(len(tree.children[joint]) >= 3 for joint in arms[0][2:])
        score = tree.reach[legs[0][0]] + 2 * drop - max(rise, 0)
        score += tree.reach[arms[0][0]] * (1.0 if headed else 0.3) * (2.0 if fingered else 1.0)
        score *= 1.5 if hips in tree.ancestors(chest) else 1.0
        if score > best_score:
            best, best_score = (legs, arms), score
    return (_hinged(tree, best[0]), _hinged(tree, best[1])) if best else None


def _twin_chains(tree: Tree) -> list[Pair]:
    """The longest pairs of sibling chains that match in length."""
    twins = []
    for siblings in tree.children:
        long = sorted((joint for joint in siblings if tree.reach[joint] > 0), key=lambda joint: -tree.reach[joint])
        for a, b in combinations(long[:12], 2):
            first, second = tree.chain(a), tree.chain(b)
            steps = min(len(first), len(second), 4) - 1
            lengths = [[tree.gap(chain[i], chain[i + 1]) for i in range(steps)] for chain in (first, second)]
            unlike = np.abs(np.subtract(lengths[0], lengths[1])).sum() + abs(tree.reach[a] - tree.reach[b])
            fleshless = np.count_nonzero(tree.flesh) > 8 and min(tree.burden[a], tree.burden[b]) == 0
            if unlike < 0.2 * tree.reach[a] and not fleshless:
                twins.append((first, second))
    return sorted(twins, key=lambda pair: -tree.reach[pair[0][0]])[:16]


def _hinged(tree: Tree, pair: Pair) -> Pair:
    """Of a chain that may run from collar bone to fingertip, the three joints around the elbow or knee."""
    chain, twin = pair
    count = min(len(chain), len(twin))
    best, best_score = [0, 1], 0.0
    for first, upper, lower in product(range(count - 2), (1, 2), (1, 2)):
        picks = [first, first + upper, first + upper + lower]
        if picks[-1] < count and all(j - i == 1 or _halves(tree, *chain[i : j + 1]) for i, j in pairwise(picks)):
            a, b, c = (chain[pick] for pick in picks)
            short, long = sorted((tree.gap(a, b), tree.gap(b, c)))
            score = short**1.5 * long**0.5  # a limb's two bones are long, and nearly equal
            if tree.gap(a, twin[first]) < 0.3 * tree.gap(a, b):  # it starts on the spine: a collar or hip bone
                score *= 0.5
            if score > best_score:
                best, best_score = picks, score
    return [chain[pick] for pick in best], [twin[pick] for pick in best]


def _halves(tree: Tree, start: int, joint: int, end: int) -> bool:
    """Whether a joint only splits a bone in two, to spread its twist."""
    bone, part = tree.positions[[end, joint]] - tree.positions[start]
    return size(across(part, unit(bone))) < 0.01 * size(bone) and 0.4 * size(bone) < size(part) < 0.6 * size(bone)
