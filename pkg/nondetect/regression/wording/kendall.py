"""The rank correlation in words."""

from collections.abc import Sequence

import numpy as np

from nondetect.ranks.significance import p_words
from nondetect.regression.inputs.data import RegressionData
from nondetect.results.table import Rows
from nondetect.words import rounded

RANKS = (
    "Kendall's tau counted a pair of samples only if its order was certain in both chemicals, and "
    "was tested with the permutation variance."
)


def rank_correlation(problem: RegressionData, blocks: Sequence[Rows], k: int) -> str:
    """Of y with the k-th x, over all rows. Empty if there is none."""
    whole = [rows for rows in blocks if rows.method == "kendall"][-1:]
    for rows in whole:
        tau, p = (rows.get(f"{name}{problem.suffixes[k]}")[0] for name in ("tau", "p"))
        if not np.isnan(tau):
            return (
                f"Over all rows, Kendall's tau for {problem.y.name} and {problem.x_names[k]} is "
                f"{rounded(tau, 2)} ({p_words(p)}). Pairs that the detection limits leave "
                "unordered pull it towards zero."
            )
    return ""
