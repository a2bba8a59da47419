"""A result of `contrast` in words, tables and plots."""

from nondetect.contrasts.result import Contrast
from nondetect.contrasts.wording import findings, paragraph, views
from nondetect.results.result import Wording, drawn_by

CONTRAST = Wording[Contrast](
    findings=findings.findings,
    details=paragraph.details,
    paragraph=paragraph.paragraph,
    views=views.views,
    plots=drawn_by("nondetect.contrasts.wording.plots:offered"),
)
