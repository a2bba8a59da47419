"""What quantities are called in findings, tables, plots and reports."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class QuantityInfo:
    """`scale` is "unit" for one in the data's unit, and "share" for a fraction shown in percent."""

    words: str
    scale: str = ""
    meaning: str = ""

    @property
    def title(self) -> str:
        return self.words[:1].upper() + self.words[1:]

    @property
    def is_share(self) -> bool:
        return self.scale == "share"


QUANTITIES = {
    "gm": QuantityInfo(
        "geometric mean",
        "unit",
        "the geometric mean, a typical value: half of all values lie below it",
    ),
    "gsd": QuantityInfo(
        "geometric SD", "", "the geometric standard deviation: how much values vary, as a factor"
    ),
    "am": QuantityInfo("mean", "unit", "the arithmetic mean: the long-run average"),
    "sigma": QuantityInfo("standard deviation", "unit", "the standard deviation"),
    "p95": QuantityInfo(
        "95th percentile", "unit", "the 95th percentile: one value in twenty lies above it"
    ),
    "meanlog": QuantityInfo("mean of the logs", "", "the mean of the natural logs"),
    "sdlog": QuantityInfo("SD of the logs", "", "the standard deviation of the natural logs"),
    "shape": QuantityInfo("shape", "", "the shape: the smaller it is, the more skewed the values"),
    "scale": QuantityInfo("scale", "unit", "the scale, which stretches the distribution"),
    "ucl95": QuantityInfo(
        "95% upper confidence limit of the mean",
        "unit",
        "the mean is below it, with 95% confidence",
    ),
    "utl95": QuantityInfo(
        "95% upper tolerance limit",
        "unit",
        "the 95th percentile is below it, with 95% confidence",
    ),
    "upl95": QuantityInfo(
        "95% upper prediction limit", "unit", "the next value is below it, with 95% probability"
    ),
    "exceedance": QuantityInfo(
        "share above the exposure limit",
        "share",
        "the share of all values that lie above the exposure limit",
    ),
    "risk": QuantityInfo(
        "chance of overexposure",
        "share",
        "the chance of overexposure, given the evidence; it is not a risk to health",
    ),
    "tau": QuantityInfo(
        "Kendall's tau", "", "the share of pairs that certainly rise, less the share that fall"
    ),
    "p_corrected": QuantityInfo(
        "corrected p", "", "a p-value that allows for small groups, or for samples that are alike"
    ),
    "p_adjusted": QuantityInfo("adjusted p", "", "a p-value that allows for the number of tests"),
    "rising": QuantityInfo("probability of a rise", "share"),
    "gsd_between": QuantityInfo("GSD between workers"),
    "gsd_within": QuantityInfo("GSD within workers"),
    "sigma_between": QuantityInfo("SD between workers", "unit"),
    "sigma_within": QuantityInfo("SD within workers", "unit"),
    "rho": QuantityInfo("variance between workers (rho)", "share"),
    "r_ratio": QuantityInfo("90th / 10th percentile of workers (R)"),
    "r_difference": QuantityInfo("90th - 10th percentile of workers", "unit"),
    "share_overexposed": QuantityInfo("workers overexposed", "share"),
}


def described(quantity: str) -> QuantityInfo:
    if quantity not in QUANTITIES and (found := re.fullmatch(r"(p|u[ctp]l)([\d.]+)", quantity)):
        kind, number = found.groups()
        ending = "th" if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1])
        percentile = f"{number}{ending or 'th'} percentile"
        words = {"p": percentile, "utl": f"95% upper tolerance limit of the {percentile}"}.get(kind)
        return QuantityInfo(words or QUANTITIES[f"{kind}95"].words.replace("95", number), "unit")
    if quantity.startswith("share["):
        return QuantityInfo(quantity, "share")
    return QUANTITIES.get(quantity) or QuantityInfo(quantity)
