"""A result of `trend` in words, tables and plots."""

from nondetect.results.result import Wording, drawn_by
from nondetect.trends.result import Trend
from nondetect.trends.wording import findings, paragraph, views

TREND = Wording[Trend](
    findings=findings.findings,
    details=paragraph.details,
    paragraph=paragraph.paragraph,
    views=views.views,
    plots=drawn_by("nondetect.trends.wording.plots:offered"),
)
