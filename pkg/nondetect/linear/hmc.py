"""`hmc`: Hamiltonian Monte Carlo, the fast twin of jags_models/linear.jags.

The mass matrix is the posterior's mean curvature, which is sparse. A short warm-up finds it, and
all chains share it.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from nondetect.linear import leapfrog
from nondetect.linear.leapfrog import Cholesky, Target
from nondetect.linear.standard import Standardised
from nondetect.measurements import Floats
from nondetect.results.sampling import Sampling

# Iterations between renewals of the mass, for each 1,000 of `burn`.
WINDOWS, LAST_WINDOW = (15, 25, 60), 300
MOST_TUNING = 5  # times those lengths, since Ctrl-C must wait for a window's end
FEW_ROWS = 1000  # With no more, the posterior may be far from normal, and gets the last window.
CAUTIOUS = 0.25  # the share of its trajectories that then take small steps
ROWS_MOVED, MOST_ROUNDS = 60, 8  # Fewer rows get more rounds of Metropolis moves.
SETTLING = 15  # iterations of each chain alone, for each 1,000 of `burn`
MOST_LEAPS, MOST_EARLY_LEAPS, MOST_LEAPS_BESIDE_MOVES = 200, 16, 24
STEP_WORK = 20_000_000  # cells of the design, between chances to show progress or to stop


class Hamiltonian:
    """Running chains, for `results.sampling.sample`. Its variables are the JAGS file's."""

    def __init__(self, model: Standardised, sampling: Sampling) -> None:
        self.target, self.sampling = _target(model), sampling
        self.streams = sampling.generators()
        self.divergences, self.cautious = 0, 0.0
        target = self.target
        self.leaps = MOST_LEAPS_BESIDE_MOVES if target.rounds else MOST_LEAPS
        (self.p, n), self.q = target.x.shape, len(target.term)
        self.effects = self.p + self.q
        self.log_sds = slice(self.effects, self.effects + 1 + len(target.places))
        self.chunk = max(1, STEP_WORK // (n * (self.p + len(target.places)) + self.q))
        rows = np.tile(np.arange(n), len(target.places))
        self.z = sparse.csr_array(
            (target.values.ravel(), (target.places.ravel(), rows)), shape=(self.q, n)
        )

    def burn(self, iterations: int, advance: Callable[[int], None]) -> None:
        rng = np.random.default_rng([self.sampling.seed, 1])
        states, curvature = self._start(rng)
        share, aim = max(iterations / 1000, 1), 0.85
        windows = [(length, MOST_EARLY_LEAPS) for length in WINDOWS]
        if self.target.rounds:
            windows += [(LAST_WINDOW, self.leaps)]
            self.cautious = CAUTIOUS
        elif len(curvature) <= FEW_ROWS and (self.q or len(curvature) < 20 * self.p):
            windows += [(LAST_WINDOW, MOST_LEAPS)] * 2
            aim, self.cautious = 0.95, CAUTIOUS
        self.step = 0.5 * states.shape[1] ** -0.125
        for length, leaps in windows:
            start = self._renew_mass(states, curvature)
            length = round(min(share, MOST_TUNING) * length)
            states, curvature, self.step, _ = leapfrog.run_chain(
                self.target, self.mass, start, length, self.step, aim, leaps, self.cautious, rng
            )
        self.states = list(states[rng.choice(len(states), len(self.streams))])
        settling = math.ceil(share * SETTLING)
        for done in range(0, settling, self.chunk):
            self.draw(min(self.chunk, settling - done), lambda _: None)
        self.divergences = 0
        advance(iterations)

    def draw(self, iterations: int, advance: Callable[[int], None]) -> dict[str, Floats]:
        def run(state: Floats, rng: np.random.Generator) -> tuple[Floats, Floats, float, int]:
            given = self.target, self.mass, state, size, self.step, 0.0, self.leaps
            return leapfrog.run_chain(*given, self.cautious, rng)

        pieces = []
        with ThreadPoolExecutor(max(1, self.sampling.workers)) as pool:
            for done in range(0, iterations, self.chunk):
                size = min(self.chunk, iterations - done)
                chains = list(pool.map(run, self.states, self.streams))
                pieces.append([states for states, *_ in chains])
                self.states = [states[-1] for states in pieces[-1]]
                if not self.target.rounds:  # The moves go where trajectories cannot.
                    self.divergences += sum(count for *_, count in chains)
                advance(size)
        states = np.concatenate(pieces, axis=1)
        spreads = np.exp(states[..., self.log_sds])
        return {"b": states[..., : self.p], "u": self._levels(states), "s": spreads}

    def _conditional(self, states: Floats) -> tuple[Floats, Floats]:
        """The SD and the mean by which each level is standardised, as in `leapfrog`."""
        target, precision = self.target, np.exp(-2 * states[..., self.effects :])
        information, pull = precision[..., target.term] + target.information, target.pull
        if len(target.detects):
            left = target.detects[:, 1] - states[..., : self.p] @ target.detects[:, 2:].T
            per_detect = 1 / (1 / precision[..., :1] + target.noise_variance)
            information += per_detect * target.detects[:, 0]
            pull = pull + per_detect * left
        return information**-0.5, pull / information

    def _levels(self, states: Floats) -> Floats:
        s, mean = self._conditional(states)
        return mean + s * states[..., self.p : self.effects]

    def _slope(self, state: Floats, curvature: Floats, exact: bool = False) -> Floats:
        slope = np.empty(len(state))
        leapfrog.log_posterior(self.target, state, slope, curvature, exact)
        return slope

    def _precision(self, curvature: Floats, log_sd: Floats) -> Any:
        """Of the coefficients and the levels' effects, given the SDs."""
        target, weighted = self.target, self.target.x * curvature
        # A flat prior counts as a normal one with the same variance.
        prior = target.precision.copy()
        prior[0] += 12 / np.ptp(target.intercept_range) ** 2
        fixed = weighted @ target.x.T + np.diag(prior)
        if not self.q:
            return sparse.coo_array(fixed)
        random = self.z.multiply(curvature).tocsr() @ self.z.T
        random += sparse.diags_array(np.exp(-2 * log_sd)[target.term])
        return _bordered(random.tocoo(), self.z @ weighted.T, fixed, first=True)

    def _start(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Near the mode: Newton's steps in the effects, and cautious ones in sigma."""
        target, effects, detects = self.target, self.effects, self.target.detects
        self.target = target._replace(detects=detects[:0])
        state = np.concatenate([np.zeros(effects + 1), np.full(len(target.places), -0.7)])
        if len(target.noise) > 1:
            state = np.append(state, 0.0)
        curvature, n_located = np.ones(len(target.y)), len(target.y) - target.n_below
        unit = np.concatenate([np.ones(self.p), self._conditional(state)[0]])
        for _ in range(5):
            slope = self._slope(state, curvature, exact=True)
            factor = _cholesky(self._precision(curvature, state[effects:]))
            state[:effects] += _solve(factor, slope[:effects] / unit) / unit
            state[effects] += np.clip(slope[effects] / (2 * n_located + 2), -0.4, 0.4)
        noise = np.empty(effects)
        leapfrog.solve_upper(factor, rng.standard_normal(effects), noise)
        state[:effects] += noise / unit
        state[0] = np.clip(state[0], *(target.intercept_range + np.array([1e-3, -1e-3])))
        levels, self.target = self._levels(state), target
        s, mean = self._conditional(state)
        state[self.p : effects] = (levels - mean) / s
        return state[None], curvature

    def _restate(self, states: Floats, curvature: Floats, log_sd: Floats, precision: Any) -> Any:
        """Standardise the levels anew, in `states` too. Returns the precision in those terms."""
        target, p, levels = self.target, self.p, self._levels(states)
        variance = leapfrog.inverse_diagonal(_cholesky(precision))[p:]
        information = (1 / variance - np.exp(-2 * log_sd)[target.term]).clip(min=0)
        if len(target.detects):
            # What censored rows add holds only near the typical SDs, which may be anywhere.
            censored = np.arange(len(curvature)) < (0 if target.rounds else target.n_censored)
            information = np.minimum(information, self.z.power(2) @ (curvature * censored))
        self.target = target._replace(information=information, pull=np.zeros(self.q))
        s, mean = self._conditional(states)
        pull = (levels - mean).mean(axis=0) / (s * s).mean(axis=0) * (information > 0)
        self.target = self.target._replace(pull=pull)
        states[:, p : self.effects] = (levels - mean) / s - s * pull

        s, _ = self._conditional(np.concatenate([np.zeros(self.effects), log_sd]))
        jacobian = sparse.diags_array(np.concatenate([np.ones(p), s]))
        if len(target.detects):
            variance = np.exp(2 * log_sd[0]) + target.noise_variance
            tied = target.detects[:, 2:] * s[:, None] ** 2 / variance
            below = sparse.coo_array(np.vstack([np.zeros((p, p)), tied]))
            below.resize(jacobian.shape)
            jacobian = jacobian - below
        return (jacobian.T @ precision @ jacobian).tocoo()

    def _renew_mass(self, states: Floats, curvature: Floats) -> Floats:
        """Set the mass from some states. Returns the last of them, to go on from."""
        effects, log_sds = self.effects, states[:, self.effects :]
        typical = np.log(np.exp(2 * log_sds).mean(axis=0)) / 2
        precision = self._precision(curvature, typical)
        if self.q:
            precision = self._restate(states, curvature, typical, precision)

        # The SDs' rows come from differences of the gradient, averaged over some of the states.
        nudges = 0.01 * np.eye(len(typical), states.shape[1], effects)
        differences = [
            [self._slope(x - e, curvature) - self._slope(x + e, curvature) for e in nudges]
            for x in states[:: -max(1, len(states) // 12)]
        ]
        mixed, own = np.split(np.mean(differences, axis=0) / 0.02, [effects], axis=1)
        factor = _cholesky(precision)
        explained = mixed @ np.transpose([_solve(factor, row) for row in mixed])
        values, vectors = np.linalg.eigh((own + own.T) / 2 - explained)
        covariance = vectors / np.maximum(np.abs(values), 1.5) @ vectors.T
        if len(states) >= 20:
            covariance = (covariance + np.atleast_2d(np.cov(log_sds.T))) / 2
        corner = explained + np.linalg.inv(covariance)
        self.mass = _cholesky(_bordered(precision, mixed.T, corner, first=False))
        return states[-1].copy()


def _target(model: Standardised) -> Target:
    design = model.design
    width = design.upper - design.lower
    order = np.argsort(-width, kind="stable")

    def mirrored(values: Floats) -> Floats:
        return np.ascontiguousarray((values * design.sign)[..., order])

    detects = np.zeros((0, 0))
    if len(design.random) == 1:
        (effect,), columns = design.random, [design.recorded, *design.x.T]
        z = effect.value * design.detected
        detects = np.column_stack([np.bincount(effect.level, z * x) for x in [z, *columns]])
    noise = np.zeros((0, 3, 0)) if model.noise is None else model.noise
    # Only the lognormal priors on the SDs have tails long enough to need the Metropolis moves.
    moved = model.log_spread is not None and len(design) <= FEW_ROWS
    return Target(
        x=mirrored(design.x.T),
        places=np.ascontiguousarray(model.places[:, order], np.uint32),
        values=mirrored(model.values),
        y=mirrored(design.recorded),
        width=width[order],
        sign=design.sign[order],
        noise=noise,
        noise_variance=float((noise[:, 0] * noise[:, 2] ** 2).sum() / max(len(noise), 1)),
        n_below=int(np.isinf(width).sum()),
        n_censored=int((width > 0).sum()),
        term=(model.term + 1).astype(np.uint32),
        precision=model.effect_sd**-2,
        intercept_range=np.array(model.intercept_range),
        log_spread=np.zeros((0, 2)) if model.log_spread is None else model.log_spread,
        detects=detects,
        information=np.zeros(len(model.term)),
        pull=np.zeros(len(model.term)),
        rounds=min(math.ceil(ROWS_MOVED / len(design)), MOST_ROUNDS) if moved else 0,
    )


def _bordered(inner: Any, side: Floats, corner: Floats, first: bool) -> Any:
    """A symmetric sparse matrix with dense rows and columns added, first or last."""
    size, more = side.shape
    old, new = (more, 0) if first else (0, size)
    (i, j), (k, m) = side.nonzero(), corner.nonzero()
    rows = np.concatenate([inner.row + old, i + old, j + new, k + new])
    columns = np.concatenate([inner.col + old, j + new, i + old, m + new])
    values = np.concatenate([inner.data, side[i, j], side[i, j], corner[k, m]])
    return sparse.coo_array((values, (rows, columns)), shape=(size + more, size + more))


def _cholesky(matrix: Any) -> Cholesky:
    """SciPy has no sparse Cholesky, but an LU that never pivots is one but for its scaling."""
    lu = splu(matrix.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    lower = lu.L
    lower.sort_indices()
    values = lower.data * np.sqrt(np.abs(lu.U.diagonal())).repeat(np.diff(lower.indptr))
    starts, rows, order = (x.astype(np.uint32) for x in (lower.indptr, lower.indices, lu.perm_c))
    return Cholesky(starts, rows, values, order)


def _solve(factor: Cholesky, given: Floats) -> Floats:
    half, solved = np.empty((2, len(given)))
    leapfrog.solve_lower(factor, np.ascontiguousarray(given), half)
    leapfrog.solve_upper(factor, half, solved)
    return solved
