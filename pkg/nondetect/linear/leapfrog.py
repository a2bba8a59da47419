"""The compiled part of `hmc`: the log posterior, its gradient, and trajectories.

They share a file because numba's cache would not see a change to a function in another.

Censored values are integrated out, never drawn. A state holds the coefficients, a standard score
v for each level, and the logs of the SDs. Given its term's SD tau, a level's effect is
u = s (v + s pull), with 1 / s^2 = 1 / tau^2 + information: nearly its conditional mean plus v
conditional SDs, whether its data say much or little. That takes the funnel out of the posterior.
With a single random term, what each level's detects add to its information and pull is known
exactly for any coefficients and sigma, which takes out the funnel of a small sigma too.
If measurements have an error of uncertain size, the state ends with the logit of its place in its
range.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

from nondetect.measurements import Floats
from nondetect.numerics.compiling import cached_jit
from nondetect.numerics.normal import LOG_ROOT_TWO_PI

type Places = NDArray[np.uint32]  # Unsigned, which spares the check for a negative index.

# Sums may be reordered, but infinities and NaN keep their meaning.
compiled = partial(
    cached_jit, fastmath={"reassoc", "contract", "arcp"}, error_model="numpy", nogil=True
)

BLOCK = 512  # rows, whose columns stay in the processor's cache between two passes
REACH, PER_UNIT = 8, 64  # of the table of the inverse Mills ratio
_POINTS = np.arange(-REACH * PER_UNIT, REACH * PER_UNIT + 2) / PER_UNIT
MILLS = np.exp(-(_POINTS**2) / 2 - LOG_ROOT_TWO_PI - log_ndtr(_POINTS))
SMALLEST_STEP = 4.0  # the log of how much smaller a cautious step may be
SHIFT, TRADE, SCALE, LEVEL = MOVES = (0, 1, 2, 3)
TINY = 1e-300  # keeps a likelihood above zero
DIVERGENT = 1000  # the error in energy


class Target(NamedTuple):
    """Rows below a limit come first, then intervals, then detects. Any above a limit are mirrored.

    Attributes:
        x, places, values: Column or random term x row.
        y, width: The upper end of each row, and the length of each interval.
        term: For each level, the place of its SD among the SDs.
        sign: -1 for a mirrored row.
        noise, noise_variance: As in `Standardised`, or empty; and its typical variance.
        log_spread: Empty for the half-t prior.
        detects: Level x sums over its detects of z z, z y and z x; empty if there are more terms.
        rounds: Of the Metropolis moves, after each trajectory.
    """

    x: Floats
    places: Places
    values: Floats
    y: Floats
    width: Floats
    sign: Floats
    noise: Floats
    noise_variance: float
    n_below: int
    n_censored: int
    term: Places
    precision: Floats
    intercept_range: Floats
    log_spread: Floats
    detects: Floats
    information: Floats
    pull: Floats
    rounds: int


class Cholesky(NamedTuple):
    """A sparse lower triangle by columns, of a matrix whose variables were put in `order`."""

    starts: Places
    rows: Places
    values: Floats
    order: Places


@compiled
def _below(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


@compiled
def _log_below(z: float) -> float:
    if z > -35:
        return math.log(_below(z))
    return -0.5 * z * z - math.log(-z) - LOG_ROOT_TWO_PI - 1 / (z * z)


@compiled
def _row_forces(
    target: Target, first: int, left: Floats, per_sigma: float, curvature: Floats, exact: bool
) -> tuple[float, float]:
    """Turn a block's residuals into the slopes of its log likelihood in each row's mean.

    Returns that log likelihood, if `exact`, and its slope in log sigma. Forces come from a table;
    the chain is exact all the same, since each proposal is judged by the true density.
    """
    total = by_sigma = 0.0
    n_below = min(max(target.n_below - first, 0), len(left))
    n_censored = min(max(target.n_censored - first, 0), len(left))
    for i in range(n_below):
        z = left[i] * per_sigma
        if z > -REACH:
            at = (min(z, REACH) + REACH) * PER_UNIT
            point = int(at)
            mills = MILLS[point] + (at - point) * (MILLS[point + 1] - MILLS[point])
        else:
            mills = -z - 1 / z + 2 / z**3
        if exact:
            total += _log_below(z)
            curvature[first + i] = min(max(mills * (mills + z), 0.0), 1.0) * per_sigma**2
        left[i] = -mills * per_sigma
        by_sigma -= mills * z
    for i in range(n_below, n_censored):
        high = left[i] * per_sigma
        low = high - target.width[first + i] * per_sigma
        nearer = _log_below(min(high, -low))
        inside = nearer + math.log(-math.expm1(_log_below(min(low, -high)) - nearer))
        top = math.exp(-0.5 * high * high - LOG_ROOT_TWO_PI - inside)
        bottom = math.exp(-0.5 * low * low - LOG_ROOT_TWO_PI - inside)
        tilt = high * top - low * bottom
        if exact:
            curvature[first + i] = min(max(tilt + (top - bottom) ** 2, 0.0), 1.0) * per_sigma**2
        left[i] = (bottom - top) * per_sigma
        total += inside
        by_sigma -= tilt
    detects, squares = left[n_censored:], 0.0
    for i in range(len(detects)):
        squares += (detects[i] * per_sigma) ** 2
        detects[i] *= per_sigma**2
    if exact:
        curvature[first + n_censored : first + len(left)] = per_sigma**2
        total += len(detects) * math.log(per_sigma) - squares / 2
    return total, by_sigma + squares - len(detects)


@compiled
def _noisy_row_forces(
    target: Target, first: int, left: Floats, sigma: float, place: float, curvature: Floats
) -> tuple[float, float, float]:
    """`_row_forces` with measurement error, whose size is at `place` from 0 to 1 of its range.

    Each row's likelihood is a sum over the error's normals. Also returns the slope in `place`.
    """
    steps, normals = len(target.noise) - 1, target.noise.shape[2]
    node = min(int(place * steps), max(steps - 1, 0))
    now, change, per_sd = np.empty((3, normals)), np.empty((3, normals)), np.empty(normals)
    for k in range(normals):
        for j in range(3):
            step = target.noise[min(node + 1, steps), j, k] - target.noise[node, j, k]
            now[j, k] = target.noise[node, j, k] + (place * steps - node) * step
            change[j, k] = steps * step
        per_sd[k] = 1 / math.hypot(sigma, now[2, k])
    total = by_sigma = by_place = 0.0
    for i in range(len(left)):
        row, sign = first + i, target.sign[first + i]
        # The likelihood, and its first and second derivatives in the mean. Its derivative in a
        # variance is half the second.
        value, slope, bend, drift = TINY, 0.0, 0.0, 0.0
        for k in range(normals):
            high = (left[i] - sign * now[1, k]) * per_sd[k]
            density = math.exp(-0.5 * high * high - LOG_ROOT_TWO_PI)
            if row >= target.n_censored:
                own = density * per_sd[k]
                own_slope, own_bend = own * high, own * (high * high - 1)
            elif row < target.n_below:
                own, own_slope, own_bend = _below(high), -density, -high * density
            else:
                low = high - target.width[row] * per_sd[k]
                bottom = math.exp(-0.5 * low * low - LOG_ROOT_TWO_PI)
                own = _below(min(high, -low)) - _below(min(low, -high))
                own_slope, own_bend = bottom - density, low * bottom - high * density
            own_slope *= now[0, k] * per_sd[k]
            own_bend *= now[0, k] * per_sd[k] ** 2
            value += now[0, k] * own
            slope += own_slope
            bend += own_bend
            drift += change[0, k] * own + change[1, k] * sign * own_slope
            drift += change[2, k] * now[2, k] * own_bend
        left[i] = slope / value
        curvature[row] = max(left[i] ** 2 - bend / value, 0.0)
        total += math.log(value)
        by_sigma += sigma**2 * bend / value
        by_place += drift / value
    return total, by_sigma, by_place


@compiled
def log_posterior(
    target: Target, state: Floats, slope: Floats, curvature: Floats, exact: bool
) -> float:
    """Fills in its gradient. Only if `exact` is the value right, and each row's curvature set."""
    (p, n), q = target.x.shape, len(target.term)
    end = p + q + 1 + len(target.places)
    log_sd, by_log_sd = state[p + q : end], slope[p + q : end]
    uncertain = end < len(state)
    place, by_place = 1 / (1 + math.exp(-state[-1])) if uncertain else 0.0, 0.0
    s, u, by_u, pull = np.zeros((4, q))
    block, precision = np.empty(BLOCK), np.empty(len(log_sd))
    total = 0.0
    for k in range(len(log_sd)):
        precision[k] = math.exp(-2 * log_sd[k])
        if len(target.log_spread):
            z = (log_sd[k] - target.log_spread[k, 0]) / target.log_spread[k, 1]
            total -= z * z / 2
            by_log_sd[k] = -z / target.log_spread[k, 1]
        else:
            total += log_sd[k] - 2.5 * math.log1p(0.25 / precision[k])
            by_log_sd[k] = 1 - 5 / (1 + 4 * precision[k])
    for j in range(p):
        slope[j] = -state[j] * target.precision[j]
        total += slope[j] * state[j] / 2
    sigma = math.exp(log_sd[0])
    per_detect = 1 / (sigma**2 + target.noise_variance)
    for j in range(q):
        information, pull[j] = target.information[j], target.pull[j]
        if len(target.detects):
            information += per_detect * target.detects[j, 0]
            pull[j] += per_detect * target.detects[j, 1]
            for k in range(p):
                pull[j] -= per_detect * target.detects[j, 2 + k] * state[k]
        s[j] = 1 / math.sqrt(precision[target.term[j]] + information)
        u[j] = s[j] * (state[p + j] + s[j] * pull[j])

    for first in range(0, n, BLOCK):
        last = min(first + BLOCK, n)
        left, y = block[: last - first], target.y[first:last]
        for i in range(len(left)):
            left[i] = y[i]
        for j in range(p):
            column, b = target.x[j, first:last], state[j]
            for i in range(len(left)):
                left[i] -= column[i] * b
        for k in range(len(target.places)):
            places, values = target.places[k, first:last], target.values[k, first:last]
            for i in range(len(left)):
                left[i] -= u[places[i]] * values[i]
        if len(target.noise):
            part, by_sigma, drift = _noisy_row_forces(target, first, left, sigma, place, curvature)
            by_place += drift
        else:
            part, by_sigma = _row_forces(target, first, left, 1 / sigma, curvature, exact)
        total += part
        by_log_sd[0] += by_sigma
        for j in range(p):
            column, product = target.x[j, first:last], 0.0
            for i in range(len(left)):
                product += column[i] * left[i]
            slope[j] += product
        for k in range(len(target.places)):
            places, values = target.places[k, first:last], target.values[k, first:last]
            for i in range(len(left)):
                by_u[places[i]] += left[i] * values[i]

    for j in range(q):
        k = target.term[j]
        square, force = u[j] ** 2 * precision[k], by_u[j] - u[j] * precision[k]
        slope[p + j] = force * s[j]
        # The slope in the log of the level's conditional SD, with the Jacobian's share.
        by_log_s = force * (u[j] + s[j] ** 2 * pull[j]) + 1
        by_log_sd[k] += s[j] ** 2 * precision[k] * by_log_s - 1 + square
        if len(target.detects):
            by_log_detect = per_detect * target.detects[j, 0] * by_log_s
            by_log_detect -= 2 * force * (pull[j] - target.pull[j])
            by_log_sd[0] += s[j] ** 2 * by_log_detect * sigma**2 * per_detect
            for c in range(p):
                slope[c] -= force * s[j] ** 2 * per_detect * target.detects[j, 2 + c]
        if exact:
            total += math.log(s[j]) - log_sd[k] - square / 2
    if uncertain:  # Its prior is uniform.
        total += math.log(place * (1 - place))
        slope[-1] = by_place * place * (1 - place) + 1 - 2 * place
    return total


@compiled
def solve_lower(factor: Cholesky, given: Floats, out: Floats) -> None:
    starts, rows, values, order = factor
    for j in range(len(out)):
        out[order[j]] = given[j]
    for j in range(len(out)):
        if out[j] != 0:
            out[j] = own = out[j] / values[starts[j]]
            for k in range(starts[j] + 1, starts[j + 1]):
                out[rows[k]] -= values[k] * own


@compiled
def solve_upper(factor: Cholesky, given: Floats, out: Floats) -> None:
    starts, rows, values, order = factor
    solved = np.empty(len(out))
    for j in range(len(out) - 1, -1, -1):
        own = given[j]
        for k in range(starts[j] + 1, starts[j + 1]):
            own -= values[k] * solved[rows[k]]
        solved[j] = own / values[starts[j]]
    for j in range(len(out)):
        out[j] = solved[order[j]]


@compiled
def inverse_diagonal(factor: Cholesky) -> Floats:
    size = len(factor.order)
    unit, column, diagonal = np.zeros(size), np.zeros(size), np.zeros(size)
    for j in range(size):
        unit[j] = 1
        solve_lower(factor, unit, column)
        unit[j] = 0
        for i in range(size):
            diagonal[j] += column[i] ** 2
    return diagonal


@compiled
def _propose(
    target: Target, state: Floats, new: Floats, move: int, rng: np.random.Generator
) -> float:
    """A Metropolis move for an intercept and two SDs. Returns the log of its Jacobian.

    A few rows may tell only the total variance, or hardly even that. Trajectories cannot follow
    such long, bent ridges, and these moves run along them.
    """
    at, step = 1 + len(target.term), rng.standard_normal()
    for j in range(len(state)):
        new[j] = state[j]
    total = math.hypot(math.exp(state[at]), math.exp(state[at + 1]))
    if move == SHIFT:
        new[0] += step * total
    elif move == LEVEL:
        new[1 + int(rng.random() * len(target.term))] += 2 * step
    elif move == TRADE:  # one SD against the other, at the same total
        log_ratio = state[at + 1] - state[at] + 2 * step
        new[at] = math.log(total / math.hypot(1, math.exp(log_ratio)))
        new[at + 1] = new[at] + log_ratio
    else:
        new[0] *= math.exp(step)
        new[at] += step
        new[at + 1] += step
        return step
    return 0.0


@compiled
def run_chain(
    target: Target,
    mass: Cholesky,
    start: Floats,
    iterations: int,
    step: float,
    aim: float,
    most_leaps: int,
    cautious: float,
    rng: np.random.Generator,
) -> tuple[Floats, Floats, float, int]:
    """The states, each row's mean curvature, the step, and the number of divergences.

    If `aim` is not zero, the step is tuned towards that rate of acceptance. A share `cautious` of
    the trajectories take far smaller steps, which lets a chain in and out of a narrow place.
    """
    size, n = len(start), len(target.y)
    states, mean_curvature, divergences = np.empty((iterations, size)), np.zeros(n), 0
    curvature, new_curvature = np.zeros(n), np.zeros(n)
    state, new, slope, force, new_force = np.zeros((5, size))
    momentum, velocity = np.zeros((2, size))
    least, most = target.intercept_range
    for j in range(size):
        state[j] = start[j]
    height = log_posterior(target, state, slope, curvature, True)
    solve_lower(mass, slope, force)
    for iteration in range(iterations):
        energy, own, new_height = -height, step * (0.6 + 0.6 * rng.random()), -math.inf
        # The mass makes the posterior about round, so a quarter turn or a little more suits it.
        leaps = min(int((1.2 + (1.6 if cautious else 0.8) * rng.random()) / own) + 1, most_leaps)
        small = rng.random() < cautious
        if small:
            own *= math.exp(-SMALLEST_STEP * rng.random())
        for j in range(size):
            momentum[j] = rng.standard_normal()
            energy += momentum[j] ** 2 / 2
            momentum[j] += own / 2 * force[j]
            new[j] = state[j]
        for leap in range(1, leaps + 1):
            solve_upper(mass, momentum, velocity)
            for j in range(size):
                new[j] += own * velocity[j]
            new_height = log_posterior(target, new, slope, new_curvature, leap == leaps)
            solve_lower(mass, slope, new_force)
            for j in range(size):
                momentum[j] += (own / 2 if leap == leaps else own) * new_force[j]
        error = -new_height - energy
        for j in range(size):
            error += momentum[j] ** 2 / 2
        sound = abs(error) < math.inf and error < DIVERGENT
        chance = math.exp(min(-error, 0.0)) if sound else 0.0
        divergences += not sound
        if rng.random() < chance and least < new[0] < most:
            state, new, force, new_force = new, state, new_force, force
            height, curvature, new_curvature = new_height, new_curvature, curvature
        for move in range(target.rounds * len(MOVES)):
            log_jacobian = _propose(target, state, new, move % len(MOVES), rng)
            new_height = log_posterior(target, new, slope, new_curvature, True)
            odds = math.exp(new_height + log_jacobian - height)
            if rng.random() < odds and least < new[0] < most:
                solve_lower(mass, slope, force)
                state, new, height = new, state, new_height
                curvature, new_curvature = new_curvature, curvature
        if aim and not small:
            step *= math.exp(2 * (chance - aim) / (iteration + 5) ** 0.7)
        if aim:
            for i in range(n):
                mean_curvature[i] += curvature[i] / iterations
        for j in range(size):
            states[iteration, j] = state[j]
    return states, mean_curvature, step, divergences
