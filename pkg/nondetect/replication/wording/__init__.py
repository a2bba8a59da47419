"""A result of `replicate` in words, tables and plots."""

from nondetect.replication.result import PUBLISHED, Replication
from nondetect.replication.wording import findings, views
from nondetect.results.result import Wording, drawn_by

REPLICATION = Wording[Replication](
    findings=findings.findings,
    details=findings.details,
    paragraph=findings.paragraph,
    views=views.views,
    plots=drawn_by("nondetect.replication.wording.plots:offered"),
    told={PUBLISHED},
)
