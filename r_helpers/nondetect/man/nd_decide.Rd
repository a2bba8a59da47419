\name{nd_decide}
\alias{nd_decide}
\encoding{UTF-8}
\title{Say how likely each exposure category is, and whether exposure is acceptable}
\usage{
nd_decide(
  data = NULL, censored = NULL, oel, worker = NULL, by = NULL,
  statistic = "p95", cuts = NULL, prior = NULL, judgement = NULL,
  scenario = NULL, gm_range = NULL, gsd_range = NULL, past = NULL,
  error_cv = NULL, baseline = NULL, further = NULL, dist = NULL, method = NULL,
  level = 0.9, sheet = NULL, where = NULL, drop_columns = NULL, layout = NULL,
  codes = NULL, encoding = NULL, date_order = NULL, to_unit = NULL,
  filled = NULL, value = NULL, flag = NULL, detected = NULL, limit = NULL,
  unit = NULL, limit_unit = NULL, sample = NULL, duration = NULL,
  overlap = NULL, period = NULL, volume = NULL, total = NULL, factors = NULL,
  seed = NULL, chains = 4, draws = NULL, burn = 1000, jobs = NULL,
  scheduler = NULL, title = NULL
)
}
\arguments{
  \item{data}{A data frame, a file's path, a vector such as \code{c(2.1, "<0.5")}, or a \code{Surv}
    object.}
  \item{censored}{Beside a vector, as in NADA: \code{TRUE} for a non-detect, whose value is then its
    limit.}
  \item{oel}{The exposure limit: a number, which may have a unit; a column; or a table of agents and
    their exposure limits.}
  \item{worker}{The column that says whose each measurement is. Separates variation between workers
    from variation within them.}
  \item{by}{Columns that divide the rows into groups.}
  \item{statistic}{\strong{Further options.} What is held against the exposure limit: p95, am, or
    another percentile such as p90.}
  \item{cuts}{The borders of the categories, as fractions of the exposure limit. By default AIHA's.}
  \item{prior}{One or more of expostats, uniform, banerjee, area and hewett, or all. The default is
    banerjee with a judgement or a scenario, and expostats without.}
  \item{judgement}{A weight or percentage for each category. Or the columns that hold them, or a
    table of the by= columns and the weights.}
  \item{scenario}{A TOML file, or a dictionary, with physical models that give the weights. Several,
    and any judgement, are set side by side.}
  \item{gm_range}{The least and the greatest GM, as multiples of the exposure limit.}
  \item{gsd_range}{The least and the greatest GSD.}
  \item{past}{The GM, GSD and n of an earlier study.}
  \item{error_cv}{A measurement's coefficient of variation, such as 0.2, or a range.}
  \item{baseline}{The value of a by= column, such as before, to compare the others with.}
  \item{further}{Numbers of further samples, such as 3,6,12. Adds to the table the chance that they
    would settle each undecided group.}
  \item{dist}{lognormal or normal. By default lognormal, but normal for decibels.}
  \item{method}{exact (the default) or jags. With worker=, hmc (also called gibbs) or jags.}
  \item{level}{The probability of the intervals.}
  \item{sheet}{\strong{Reading the data.} The sheet of a workbook, by name or by number from 1.}
  \item{where}{Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE. Repeat it.}
  \item{drop_columns}{Columns to pay no attention to, whatever they seem to hold.}
  \item{layout}{A known format's name, or a TOML file that says how a laboratory's files are read.}
  \item{codes}{What the file's own codes mean, as CODE=MEANING: detect, below, above or missing.
    empty, zero and negative count as codes.}
  \item{encoding}{A text file's old encoding, such as cp1250.}
  \item{date_order}{dmy or mdy, for dates such as 03/04/2024.}
  \item{to_unit}{Convert everything to this unit.}
  \item{filled}{half or sqrt2, if each non-detect was entered as its detection limit divided by
    that.}
  \item{value}{The column of results, if several could be. Several columns become groups.}
  \item{flag}{A column of signs or qualifiers, or one that is true for a non-detect. With several
    columns of results, one for each.}
  \item{detected}{A column that is true for a detect.}
  \item{limit}{The detection limit: a column, or one number for all rows.}
  \item{unit}{The unit of the results: a column, or one such as mg/L.}
  \item{limit_unit}{The unit of the detection limits, if it differs: a column or a unit.}
  \item{sample}{The columns that identify a sample or a shift, such as worker,date. Its rows are
    joined by duration=, by total=, or in a mixture.}
  \item{duration}{How long each row was sampled: a column, two columns of start and end, or one time
    such as 12 h. Give none if the results already stand for eight hours.}
  \item{overlap}{yes or no: whether the rows of a shift ran at the same time, where their durations
    add up to more than a shift is likely to last.}
  \item{period}{The time that results are averaged over, such as 15 min for a short-term exposure
    limit. By default 8 h.}
  \item{volume}{For results that are masses: the column of air volumes or of flows, or one for all
    rows such as 2 L/min. A flow needs duration=.}
  \item{total}{The column, such as congener, whose rows each sample= adds up.}
  \item{factors}{The weights of total=, such as toxic equivalents: a table of names and factors, or
    a column.}
  \item{seed}{\strong{Running.} Makes the draws repeatable. By default it comes from R's generator,
    so \code{set.seed} works.}
  \item{chains}{The number of chains.}
  \item{draws}{Draws to keep for each chain. By default, as many as convergence needs.}
  \item{burn}{Iterations to discard at the start of each chain.}
  \item{jobs}{Worker processes; by default one for each core. Results do not depend on it.}
  \item{scheduler}{The address of a Dask scheduler, whose workers then run the groups.}
  \item{title}{\strong{Output.} The name of the result, its register and its report.}
}
% Written by tools/write_r_verbs.py down to here, and by hand below.
\description{
Gives the probability of each exposure category, the risk of overexposure and a verdict. A prior can
come from a judgement, an earlier study or a physical model.

A \code{scenario} may be a list with the keys of the TOML file. Its \code{model} may be an R
function of the inputs, which arrive with their units.
}
\value{
A \link{nondetect_result}. \code{$verdicts()} gives each group's verdict.
}
\examples{
nd_decide(c(0.20, 0.05, 0.10, "<0.04"), oel = 1)

decision <- nd_decide(c(0.20, 0.05, 0.10), oel = 1, judgement = c(10, 60, 25, 5))
decision$verdicts()
}
