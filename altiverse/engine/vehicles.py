"""Two-wheeled rigid bodies in Panda3D's Bullet, driven by steering behaviours."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletWorld
from panda3d.core import NodePath, Quat, Vec3

from altiverse import checks
from altiverse.actors.steering import arrays
from altiverse.actors.steering.swarm import LONGEST_STEP, Behaviour, Sum, Swarm
from altiverse.errors import AltiverseError
from altiverse.handles.guarded import Guarded
from skeleton.core.humanoid import Doubles, Flags

_SUBSTEP = 1 / 60  # seconds
_GRAVITY = 9.81
_TURN_GAIN = 5.0  # radians a second, for each radian of error
_SLIP_TAKEN = 0.4  # the share of a wheel's slip that one substep takes out; all of it would oscillate
_WEDGED, _BACKING = 0.8, 0.6  # seconds of trying in vain, and then of reversing
_EAGER, _PROGRESS = 0.25, 0.12  # the share of top speed that counts as trying, and of its length that counts as moving


class Vehicles(
    Guarded,
    fixed="physics swarm nodes size",
    checked={"max_turn": checks.between(1, 3600), "grip": checks.between(0, 10)},
):
    """Boxes with a driven wheel on each side. A wheel pushes with at most `grip` times its share of the weight.

    `positions` are on the floor, which must be a body in `physics`. `size` is width, height and length.
    """

    def __init__(
        self,
        physics: Any,
        positions: ArrayLike,
        headings: ArrayLike = 0.0,
        *,
        size: Any = (0.6, 0.35, 0.7),
        mass: ArrayLike = 10.0,
        max_speed: ArrayLike = 2.5,
        max_turn: float = 240.0,
        grip: float = 0.8,
        seed: int = 0,
    ) -> None:
        if not isinstance(physics, BulletWorld):
            raise AltiverseError(f"physics must be a panda3d.bullet.BulletWorld, not {physics!r:.80}")
        self.physics, self.max_turn, self.grip = physics, max_turn, grip
        self.size = tuple(checks.number("each part of a size", part, 0.02, 100) for part in checks.point("size", size))
        self.swarm = Swarm(positions, max_speed=max_speed, mass=mass, radius=math.hypot(*self.size[::2]) / 2, seed=seed)
        count = len(self.swarm)
        turns = arrays.each("headings", headings, count, -checks.EXTENT)
        self._spots, self._tried, self._backing = np.zeros((count, 3)), np.zeros(count), np.zeros(count)
        self._swerves, self._ahead = np.zeros(count), np.zeros((count, 3))
        self.nodes = [self._body(mass) for mass in self.swarm.mass.tolist()]
        for index, (place, heading) in enumerate(zip(self.swarm.positions.tolist(), turns.tolist(), strict=True)):
            self.put(index, place, heading)

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def positions(self) -> Doubles:
        return self.swarm.positions.copy()

    @property
    def headings(self) -> Doubles:
        """Where each points, which need not be where it is going."""
        return np.degrees(np.arctan2(self._ahead[:, 0], self._ahead[:, 2]))

    @property
    def backing(self) -> Flags:
        """Those that are wedged, and are backing out."""
        return self._backing > 0

    def put(self, index: int, position: Any, heading: float = 0.0) -> None:
        """Set one down at rest."""
        if not 0 <= checks.whole_number("index", index) < len(self):
            raise AltiverseError(f"there are {len(self)} vehicles, so none has the index {index}")
        (x, y, z), half = checks.point("position", position), math.radians(checks.number("heading", heading)) / 2
        node = self.nodes[index]
        node.set_pos_quat(Vec3(x, y + self.size[1] / 2, z), Quat(math.cos(half), 0, math.sin(half), 0))
        node.node().linear_velocity = node.node().angular_velocity = Vec3(0)
        self._tried[index] = self._backing[index] = 0
        self._read()

    def step(self, dt: float, *behaviours: Behaviour) -> None:
        """Steer once, and advance all of `physics` by `dt` seconds. Equal steps repeat exactly."""
        dt = checks.number("dt", dt, 0, LONGEST_STEP)
        speeds, spins = self._controls(Sum(*behaviours), dt)
        substeps = math.ceil(dt / _SUBSTEP - 1e-6)
        for _ in range(substeps):
            for node, speed, spin in zip(self.nodes, speeds.tolist(), spins.tolist(), strict=True):
                self._drive(node, speed, spin, dt / substeps)
            self.physics.do_physics(dt / substeps, 0)
        self._read()

    def _body(self, mass: float) -> Any:
        body = BulletRigidBodyNode("vehicle")
        body.add_shape(BulletBoxShape(Vec3(*self.size) / 2))
        # The wheels are its grip on the floor. It only yaws, as if its weight lay low.
        body.mass, body.friction, body.angular_factor, body.deactivation_enabled = mass, 0.05, Vec3(0, 1, 0), False
        self.physics.attach(body)
        return NodePath(body)

    def _read(self) -> None:
        for index, node in enumerate(self.nodes):
            self.swarm.positions[index] = node.get_pos() - Vec3(0, self.size[1] / 2, 0)
            self.swarm.velocities[index] = node.node().linear_velocity
            self._ahead[index] = node.get_quat().xform(Vec3(0, 0, 1))
        self.swarm.velocities[:, 1] = 0
        self.swarm.forward[:] = self._ahead

    def _controls(self, behaviour: Behaviour, dt: float) -> tuple[Doubles, Doubles]:
        """Each one's speed and rate of turn, from the velocity that the behaviours ask of a point mass."""
        swarm = self.swarm
        swarm._update(dt=dt)
        lag = max(swarm.response, dt)
        swarm.max_force = 2 * swarm.mass * swarm.max_speed / lag  # enough to ask for any velocity; the wheels limit it
        wanted = swarm.velocities + behaviour.weighted(swarm) * (lag / swarm.mass)[:, None]
        speeds = np.minimum(arrays.lengths(wanted), swarm.max_speed) * swarm.present
        errors = (np.arctan2(wanted[:, 0], wanted[:, 2]) - np.radians(self.headings) + np.pi) % (2 * np.pi) - np.pi
        fastest = math.radians(self.max_turn)
        spins = np.clip(_TURN_GAIN * errors, -fastest, fastest) * (speeds > 0.05 * swarm.max_speed)
        self._watch(speeds > _EAGER * swarm.max_speed, np.abs(errors) > 1, dt)
        speeds *= np.maximum(np.cos(errors), 0) ** 2  # it turns first, or it would circle its goal
        return np.where(self.backing, -0.6 * swarm.max_speed, speeds), np.where(self.backing, self._swerves, spins)

    def _watch(self, trying: Flags, turning: Flags, dt: float) -> None:
        """Back out those that have got nowhere."""
        moved = arrays.lengths(self.swarm.positions - self._spots) > _PROGRESS * self.size[2]
        self._spots[moved] = self.swarm.positions[moved]
        self._backing = np.maximum(self._backing - dt, 0)
        self._tried = np.where(moved | ~trying | self.backing, 0, self._tried + np.where(turning, dt / 2, dt))
        if (wedged := self._tried > _WEDGED).any():
            self._backing[wedged] = _BACKING
            self._swerves[wedged] = self.swarm.random.uniform(-0.6, 0.6, wedged.sum()) * math.radians(self.max_turn)

    def _drive(self, node: Any, speed: float, spin: float, dt: float) -> None:
        body, ahead = node.node(), node.get_quat().xform(Vec3(0, 0, 1))
        right, load = Vec3(ahead.z, 0, -ahead.x), body.mass / 2
        limit, inertia = self.grip * load * _GRAVITY, body.inertia.y / 2
        velocity, turning = body.linear_velocity, body.angular_velocity.y
        if abs(velocity.y) > 1:  # its wheels are off the floor
            return
        for offset in (-self.size[0] / 2, self.size[0] / 2):
            push = load * (speed - velocity.dot(ahead)) - inertia * (spin - turning) / offset
            force = (ahead * push - right * load * velocity.dot(right)) * (_SLIP_TAKEN / dt)
            body.apply_force(force * min(limit / max(force.length(), 1e-9), 1.0), right * offset)
