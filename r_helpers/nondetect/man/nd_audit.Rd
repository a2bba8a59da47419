\name{nd_audit}
\alias{nd_audit}
\encoding{UTF-8}
\title{Count how often judged exposure categories were right, too low or too high}
\usage{
nd_audit(
  data, censored = NULL, oel, judgement, by = NULL, assessor = NULL,
  statistic = "p95", cuts = NULL, prior = "banerjee", gm_range = NULL,
  gsd_range = NULL, dist = NULL, level = 0.9, sheet = NULL, where = NULL,
  drop_columns = NULL, layout = NULL, codes = NULL, encoding = NULL,
  date_order = NULL, to_unit = NULL, filled = NULL, value = NULL, flag = NULL,
  detected = NULL, limit = NULL, unit = NULL, limit_unit = NULL, sample = NULL,
  duration = NULL, overlap = NULL, period = NULL, volume = NULL, total = NULL,
  factors = NULL
)
}
\arguments{
  \item{data}{A file ("-" for standard input), a data frame, or a list of results.}
  \item{censored}{Beside a vector, as in NADA: \code{TRUE} for a non-detect, whose value is then its
    limit.}
  \item{oel}{The exposure limit: a number, which may have a unit; a column; or a table of agents and
    their exposure limits.}
  \item{judgement}{A table of the by= columns and a weight for each category, or the judged category
    in one column. Or the columns of the data that hold those.}
  \item{by}{Columns that divide the rows into groups.}
  \item{assessor}{\strong{Further options.} The column that says whose each judgement is. A task may
    then have several.}
  \item{statistic}{What is held against the exposure limit: p95, am, or another percentile such as
    p90.}
  \item{cuts}{The borders of the categories, as fractions of the exposure limit. By default AIHA's.}
  \item{prior}{How the data's category is found, with equal weights: banerjee, area or hewett.}
  \item{gm_range}{The least and the greatest GM, as multiples of the exposure limit.}
  \item{gsd_range}{The least and the greatest GSD.}
  \item{dist}{lognormal or normal. By default lognormal, but normal for decibels.}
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
}
% Written by tools/write_r_verbs.py down to here, and by hand below.
\description{
Holds hygienists' judgements of exposure categories against the category that the measurements of
each task support.
}
\value{
A \link{nondetect_result}.
}
\examples{
samples <- data.frame(
  task = rep(c("sanding", "mixing"), each = 4),
  result = c(0.21, 0.33, "<0.1", 0.18, 1.4, 0.9, 2.2, 1.1)
)
judged <- data.frame(task = c("sanding", "mixing"), category = c(3, 2))
nd_audit(samples, by = "task", oel = 1, judgement = judged)
}
