"""A result of `impute` in words, tables and plots."""

from nondetect.imputation.methods.cumulative import PERSON
from nondetect.imputation.methods.matrix import SOURCE
from nondetect.imputation.result import Matrix
from nondetect.imputation.wording import findings, paragraph, views
from nondetect.results.result import Wording, drawn_by

MATRIX = Wording[Matrix](
    findings=findings.findings,
    details=findings.details,
    paragraph=paragraph.paragraph,
    views=views.views,
    plots=drawn_by("nondetect.imputation.wording.plots:offered"),
    told={SOURCE, "cohort", PERSON},
)
