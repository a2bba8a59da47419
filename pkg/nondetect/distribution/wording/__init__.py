"""A result of `fit` in words, tables and plots."""

from dataclasses import replace

from nondetect.distribution.result import Fit, Fits
from nondetect.distribution.wording import findings, overview, paragraph, several, views
from nondetect.distribution.wording.advice import advice
from nondetect.results.result import Wording, drawn_by


def _findings_of_groups(result: Fit) -> list[str]:
    alone = [*result.parts] == ["km"]
    said = findings.of_groups_by_km(result) if alone else overview.findings(result)
    return said + advice(result)


FIT = Wording[Fit](
    findings=lambda result: findings.findings(result) + advice(result),
    details=paragraph.details,
    paragraph=paragraph.paragraph,
    views=views.of_one,
    plots=drawn_by("nondetect.distribution.wording.plots:offered"),
)
GROUPS = replace(
    FIT,
    findings=_findings_of_groups,
    views=views.of_groups,
)
SEVERAL = Wording[Fits](
    findings=several.findings,
    details=several.details,
    paragraph=several.paragraph,
    views=several.views,
    plots=drawn_by("nondetect.distribution.wording.plots:offered_for_several"),
)
