"""PyBullet's side of physics.rs: reads a pile, and then counts of steps to time."""

import json
import sys
import time

import pybullet  # type: ignore[import-not-found]


def main() -> None:
    pile = json.loads(sys.stdin.readline())
    pybullet.connect(pybullet.DIRECT)
    pybullet.setGravity(0, -9.81, 0)
    pybullet.setTimeStep(1 / 60)

    def add(mass: float, shape: int, position: list[float]) -> int:
        # Plain rigid bodies are PyBullet's fast kind.
        body: int = pybullet.createMultiBody(mass, shape, basePosition=position, useMaximalCoordinates=True)
        # It multiplies the two frictions, and damps by default.
        pybullet.changeDynamics(body, -1, lateralFriction=0.5**0.5, linearDamping=0, angularDamping=0)
        return body

    def box(half_extents: list[float]) -> int:
        return int(pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half_extents))

    for position, half_extents in pile["walls"]:
        add(0, box(half_extents), position)
    ball = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=0.5)
    shape = box([0.5, 0.5, 0.5]) if pile["is_of_cubes"] else ball
    bodies = [add(1, shape, position) for position in pile["positions"]]

    for line in sys.stdin:
        started = time.perf_counter()
        for _ in range(int(line)):
            pybullet.stepSimulation()
        secs = time.perf_counter() - started
        heights = [pybullet.getBasePositionAndOrientation(b)[0][1] for b in bodies]
        print(json.dumps([secs, sum(heights) / len(heights)]), flush=True)


if __name__ == "__main__":
    main()
