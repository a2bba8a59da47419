"""The sources that reports cite, and the methods that they explain."""

from collections.abc import Sequence
from dataclasses import dataclass

BANERJEE = (
    "Banerjee et al. (2014). Bayesian hierarchical framework for occupational hygiene decision "
    "making. Annals of Occupational Hygiene 58(9), 1079-1093. doi:10.1093/annhyg/meu060."
)
FRIESEN = (
    "Friesen et al. (2015). Using hierarchical cluster models to systematically identify groups "
    "of jobs with similar occupational questionnaire response patterns to assist rule-based "
    "expert exposure assessment in population-based studies. Annals of Occupational Hygiene "
    "59(4), 455-466. doi:10.1093/annhyg/meu101."
)
GROTH = (
    "Groth et al. (2017). Bivariate left-censored Bayesian model for predicting exposure: "
    "preliminary analysis of worker exposure during the Deepwater Horizon oil spill."
)
HELSEL = (
    "Helsel (2012). Statistics for Censored Environmental Data Using Minitab and R, second "
    "edition. Wiley."
)
ROBERTS = (
    "Roberts et al. (2018). Imputation of missing values in a large job exposure matrix using "
    "hierarchical information. Journal of Exposure Science and Environmental Epidemiology 28(6), "
    "615-648. doi:10.1038/s41370-018-0037-x."
)
THORLEY = "Thorley (2019). Censored water quality data. Blog post, 23 October 2019."
JAGS = (
    "Plummer (2003). JAGS: a program for analysis of Bayesian graphical models using Gibbs "
    "sampling. Proceedings of the 3rd International Workshop on Distributed Statistical Computing."
)
NADA = "Lee. NADA: Nondetects and Data Analysis for Environmental Data. R package, version 1.6."

METHODS = {
    "exact": "Bayesian, by numerical integration",
    "jags": "Bayesian, by simulation in JAGS",
    "hmc": "Bayesian, by Hamiltonian Monte Carlo",
    "gibbs": "Bayesian, by simulation",
    "mle": "maximum likelihood",
    "nada": "maximum likelihood, by the R package NADA",
    "kendall": "Kendall's rank test and the Akritas-Theil-Sen slope, which assume no distribution",
    "peto": "the Peto-Peto rank test, which assumes no distribution",
    "km": "Kaplan-Meier, which assumes no distribution",
    "ros": "regression on order statistics",
    "sub_limit": "with each non-detect replaced by its detection limit",
    "sub_half": "with each non-detect replaced by half its detection limit",
    "drop": "with the non-detects left out",
}


@dataclass(frozen=True)
class Paragraph:
    """What was done, as a paper's methods section would put it."""

    text: str = ""
    sources: Sequence[str] = ()
