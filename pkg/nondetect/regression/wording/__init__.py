"""A result of `regress` in words, tables and plots."""

from nondetect.regression.methods.caveats import ADJUSTMENT
from nondetect.regression.result import Regression
from nondetect.regression.wording import findings, paragraph, views
from nondetect.results.result import Wording, drawn_by

REGRESSION = Wording[Regression](
    findings=findings.findings,
    details=paragraph.details,
    paragraph=paragraph.paragraph,
    views=views.views,
    plots=drawn_by("nondetect.regression.wording.plots:offered"),
    told={ADJUSTMENT},
)
