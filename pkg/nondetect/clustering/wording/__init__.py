"""A result of `cluster` in words, tables, plots and workbooks."""

from nondetect.clustering.result import Clustering
from nondetect.clustering.wording import findings, paragraph
from nondetect.results.result import Wording, drawn_by

CLUSTERING = Wording[Clustering](
    findings=findings.findings,
    details=findings.details,
    paragraph=paragraph.paragraph,
    views=findings.views,
    plots=drawn_by("nondetect.clustering.wording.plots:offered"),
)
