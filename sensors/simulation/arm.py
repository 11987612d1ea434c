"""A kinematic right forearm with a band on its wrist: x points to the hand, z out of the face."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d

from sensors.motion import MotionBatch

# Rows: the forearm's elevation, roll and heading (degrees), and the elbow's height (metres).
Poses = NDArray[np.float64]
Activity = Callable[[int, np.random.Generator], Poses]

_POSE_HZ = 25  # the arm moves on its own clock, whatever the band's rate
_FOREARM_M = 0.26
_GRAVITY_M_S2 = 9.81
_SENSOR_NOISE_G = 0.006
_MARGIN_S = 5  # simulated beyond both ends, so that a bite near one is whole
_AT_TABLE_WITHIN_S = 15  # of a bite
_CHANGE_OF_ACTIVITY_S = 5


def simulate_arm(
    start_s: float,
    duration_s: float,
    bite_times_s: Sequence[float],
    rng: np.random.Generator,
    rate_hz: float = 25,
) -> MotionBatch:
    """The hand is at the mouth at `bite_times_s`; these and `start_s` are Unix seconds.

    It handles cutlery around each bite, and otherwise rests, types or walks.
    """
    if duration_s < 0 or rate_hz <= 0:
        raise ValueError("the duration must not be negative and the rate must be positive")
    pose_times_s = np.arange(-_MARGIN_S * _POSE_HZ, (duration_s + _MARGIN_S) * _POSE_HZ) / _POSE_HZ
    bites_s = np.sort(np.asarray(bite_times_s, np.float64)) - start_s
    bites_s = bites_s[(bites_s >= pose_times_s[0]) & (bites_s <= pose_times_s[-1])]
    bite_indices = np.searchsorted(pose_times_s, bites_s)

    poses = _daily_life(len(pose_times_s), rng)
    _sit_at_table(poses, bite_indices, rng)
    for index in bite_indices:
        _lift_to_mouth(poses, index, rng)

    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    felt_g = np.stack([np.interp(times_s, pose_times_s, axis) for axis in _felt_g(poses)], axis=1)
    noise_g = _SENSOR_NOISE_G * rng.standard_normal(felt_g.shape, np.float32)
    return MotionBatch(start_s + times_s, felt_g.astype(np.float32) + noise_g)


def _wander(count: int, spread: float, over_s: float, rng: np.random.Generator) -> Poses:
    """Smooth noise that finds a new value about every `over_s`."""
    stride = over_s * _POSE_HZ
    knots = rng.normal(0, spread, int(count / stride) + 2)
    straight = np.interp(np.arange(count) / stride, np.arange(len(knots)), knots)
    return np.asarray(uniform_filter1d(straight, max(2, round(stride / 2))), np.float64)


def _held(count: int, elevation: float, roll: float) -> Poses:
    return np.tile([[elevation], [roll], [0.0], [0.0]], count)


def _resting(count: int, rng: np.random.Generator) -> Poses:
    poses = _held(count, rng.uniform(-25, 0), rng.uniform(5, 40))
    poses[1] += _wander(count, 1.5, 12, rng)
    return poses


def _typing(count: int, rng: np.random.Generator) -> Poses:
    poses = _held(count, rng.uniform(0, 8), rng.uniform(10, 25))
    in_burst = _wander(count, 1, 3, rng).clip(0, 1)
    poses[0] += in_burst * _wander(count, 0.5, 0.16, rng)
    poses[1] += in_burst * _wander(count, 3, 0.25, rng)
    poses[2] += _wander(count, 2, 0.8, rng)
    return poses


def _walking(count: int, rng: np.random.Generator) -> Poses:
    poses = _held(count, -76, 85)
    stride = 2 * np.pi * rng.uniform(0.85, 1.0) * np.arange(count) / _POSE_HZ
    poses[0] += rng.uniform(10, 18) * np.sin(stride)
    poses[1] += 6 * np.sin(stride + 1)
    poses[3] += 0.018 * np.cos(2 * stride)
    return poses


def _handling_cutlery(count: int, rng: np.random.Generator) -> Poses:
    poses = _held(count, 6, 40)
    poses[0] += _wander(count, 1, 0.4, rng)
    poses[1] += _wander(count, 3, 0.3, rng)
    poses[2] += _wander(count, 2, 0.3, rng)
    return poses


def _daily_life(count: int, rng: np.random.Generator) -> Poses:
    activities: tuple[Activity, ...] = (_resting, _typing, _walking)
    overlap = round(_CHANGE_OF_ACTIVITY_S * _POSE_HZ)
    fade = _ease(np.linspace(0, 1, overlap))
    stretches: list[Poses] = []
    while count > 0:
        length = min(count, round(rng.uniform(60, 600) * _POSE_HZ))
        activity = activities[rng.choice(len(activities), p=[0.45, 0.35, 0.2])]
        poses = activity(length + overlap, rng)
        if stretches:
            poses[:, :overlap] += (1 - fade) * (stretches[-1][:, -overlap:] - poses[:, :overlap])
        stretches.append(poses)
        count -= length
    return np.concatenate([poses[:, :-overlap] for poses in stretches], axis=1)


def _sit_at_table(poses: Poses, bite_indices: NDArray[np.intp], rng: np.random.Generator) -> None:
    is_bite = np.zeros(poses.shape[1])
    is_bite[bite_indices] = 1
    at_table = maximum_filter1d(is_bite, 2 * _AT_TABLE_WITHIN_S * _POSE_HZ)
    share = _ease(uniform_filter1d(at_table, round(_CHANGE_OF_ACTIVITY_S * _POSE_HZ)))
    seated = np.flatnonzero(share > 1e-9)
    poses[:, seated] += share[seated] * (_handling_cutlery(len(seated), rng) - poses[:, seated])


def _lift_to_mouth(poses: Poses, index: int, rng: np.random.Generator) -> None:
    rise_s, hold_s, fall_s = rng.uniform([1.0, 0.6, 0.9], [1.5, 1.4, 1.3])
    at_mouth = rng.normal([48, 85, 35, 0.04], [4, 6, 5, 0.01])
    reach = 3 * _POSE_HZ
    near = np.arange(max(0, index - reach), min(poses.shape[1], index + reach))
    since_s = (near - index) / _POSE_HZ
    risen = _ease(1 + (since_s + hold_s / 2) / rise_s)
    fallen = _ease((since_s - hold_s / 2) / fall_s)
    poses[:, near] += (risen - fallen) * (at_mouth[:, np.newaxis] - poses[:, near])


def _ease(progress: NDArray[np.float64]) -> NDArray[np.float64]:
    """The minimum-jerk path from 0 to 1, which human reaching follows closely."""
    progress = progress.clip(0, 1)
    return progress * progress * progress * (10 + progress * (6 * progress - 15))


def _felt_g(poses: Poses) -> NDArray[np.float64]:
    """What an accelerometer reads, axes x samples: gravity and the wrist's own acceleration."""
    angles = np.radians(poses[:3])
    sin_up, sin_roll, sin_heading = np.sin(angles)
    cos_up, cos_roll, cos_heading = np.cos(angles)
    wrist_m = _FOREARM_M * np.stack([cos_up * cos_heading, cos_up * sin_heading, sin_up])
    wrist_m[2] += poses[3]
    velocity = np.gradient(gaussian_filter1d(wrist_m, 1), 1 / _POSE_HZ, axis=1)
    ahead, left, up = np.gradient(velocity, 1 / _POSE_HZ, axis=1) / _GRAVITY_M_S2
    up = up + 1

    outward = cos_heading * ahead + sin_heading * left
    across = cos_heading * left - sin_heading * ahead
    along, above = cos_up * outward + sin_up * up, cos_up * up - sin_up * outward
    return np.stack(
        [along, cos_roll * across + sin_roll * above, cos_roll * above - sin_roll * across]
    )
