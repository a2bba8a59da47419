"""A result of `decide` or `audit` in words, tables and plots."""

from functools import partial

from nondetect.decision.methods.answer import VERDICT
from nondetect.decision.methods.en689 import INAPPLICABLE, OUTCOME, UNSUPPORTED
from nondetect.decision.result import Audit, Decision
from nondetect.decision.wording import audit, findings, paragraph, sections, views
from nondetect.results.checks import FAILED
from nondetect.results.notes import NO_VALUES
from nondetect.results.result import Plots, Wording
from nondetect.univariate.ratios import BASELINE


def _plots(result: Decision | Audit) -> Plots:
    from nondetect.decision.wording import plots

    if isinstance(result, Audit):
        return {"agreement": partial(plots.agreement, result)}
    return plots.offered(result)


DECISION = Wording[Decision](
    findings=findings.findings,
    details=paragraph.details,
    paragraph=paragraph.paragraph,
    views=views.views,
    register=sections.register_of,
    plots=_plots,
    told={VERDICT, FAILED, OUTCOME, UNSUPPORTED, INAPPLICABLE.code, BASELINE.code, NO_VALUES.code},
)
AUDIT = Wording[Audit](
    findings=audit.findings,
    details=audit.details,
    paragraph=audit.paragraph,
    views=audit.views,
    plots=_plots,
)
