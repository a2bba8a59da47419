"""How often the checks take a verdict away, on simulated groups with dates and three workers."""

import itertools

import numpy as np
import pandas as pd

import nondetect as nd

GROUPS = 1000


def lost(values: np.ndarray, censored: float, statistic: str = "p95") -> tuple[int, int]:
    """How many groups are undecided through a check, and how many are not problematic."""
    groups, n = values.shape
    lowest = np.quantile(values, censored)
    cells = [f"{x:.3g}" if x >= lowest else f"<{lowest:.3g}" for x in values.ravel()]
    dates = np.tile(pd.date_range("2020-01-06", periods=n, freq="W").astype(str), groups)
    table = {"group": np.arange(groups).repeat(n), "date": dates, "result": cells}
    table["worker"] = np.tile(np.arange(n) % 3, groups)
    register = nd.decide(table, by="group", value="result", oel=1, statistic=statistic).register()
    undecided = (register["verdict"] == "undecided") & (register["failed_checks"] != "")
    return undecided.sum(), (register["verdict"] != "problematic").sum()


def main() -> None:
    rng, shares = np.random.default_rng(689), []
    settings = itertools.product(
        ("p95", "am"), (0.4, 0.8), (6, 15, 40, 100), (1.5, 3), (0, 0.3, 0.7)
    )
    for statistic, level, n, gsd, censored in settings:
        # The true statistic is near enough to the limit that a failed check nearly always matters.
        sigma = np.log(gsd)
        mu = np.log(level) - (1.645 * sigma if statistic == "p95" else sigma**2 / 2)
        shares.append(lost(rng.lognormal(mu, sigma, (GROUPS, n)), censored, statistic)[0] / GROUPS)
    print(
        f"Lognormal: {np.mean(shares):.2%} lost their verdict in {len(shares)} settings of "
        f"{GROUPS} groups; at most {max(shares):.1%} in one setting."
    )
    for censored in (0, 0.3, 0.7):
        usual = rng.lognormal(np.log(0.03), 0.45, (GROUPS, 36))
        values = rng.permuted(np.c_[usual, rng.uniform(1.05, 2, (GROUPS, 4))], axis=1)
        undecided, mild = lost(values, censored)
        print(f"4 of 40 above, {censored:.0%} censored: {undecided} of {mild} lost their verdict.")


if __name__ == "__main__":
    main()
