"""A result of `model` in words, tables and plots."""

from nondetect.modelling.result import ModelFit
from nondetect.modelling.wording import findings, paragraph, views
from nondetect.results.result import Wording, drawn_by

MODEL = Wording[ModelFit](
    findings=findings.findings,
    details=paragraph.details,
    paragraph=paragraph.paragraph,
    views=views.views,
    plots=drawn_by("nondetect.modelling.wording.plots:offered"),
)
