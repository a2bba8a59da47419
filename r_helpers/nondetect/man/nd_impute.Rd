\name{nd_impute}
\alias{nd_impute}
\encoding{UTF-8}
\title{Fill the gaps of a job-exposure matrix from its tree of jobs}
\usage{
nd_impute(
  data, censored = NULL, levels = NULL, job = NULL, hierarchy = NULL,
  oel = NULL, dist = NULL, within_sd = NULL, shrink_sd = NULL,
  confidence = NULL, prior = "default", experts = NULL, time = NULL,
  periods = NULL, trend = FALSE, years = NULL, validate = NULL, folds = 10,
  imputations = 0, cohort = NULL, histories = NULL, cohort_job = NULL,
  unexposed = NULL, extrapolate = FALSE, person = NULL, start = NULL,
  end = NULL, until = NULL, lag = 0, sources = NULL, method = "exact",
  level = 0.95, mean = NULL, sd = NULL, n = NULL, gm = NULL, gsd = NULL,
  sheet = NULL, where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  value = NULL, flag = NULL, detected = NULL, limit = NULL, unit = NULL,
  limit_unit = NULL, sample = NULL, duration = NULL, overlap = NULL,
  period = NULL, volume = NULL, total = NULL, factors = NULL, seed = NULL,
  chains = 4, draws = NULL, burn = 1000, jobs = NULL, matrix = NULL
)
}
\arguments{
  \item{data}{A file or data frame with a mean, SD and n for each job, or with raw measurements. A
    row without a result lists a job to impute.}
  \item{censored}{Beside a vector, as in NADA: \code{TRUE} for a non-detect, whose value is then its
    limit.}
  \item{levels}{The columns of the tree, from the top. With a hierarchy, the levels to keep.}
  \item{job}{With a hierarchy, the column of job codes.}
  \item{hierarchy}{soc, isco or naics, or a table with the columns code and parent.}
  \item{oel}{Exposure limits, which may have a unit. Adds each job's probability of a mean above
    each. For decibels, 85 and 90.}
  \item{dist}{\strong{Further options.} lognormal or normal. By default normal for decibels, and for
    means without a unit.}
  \item{within_sd}{The SD that a job without its own borrows, of the logs if lognormal. By default
    it is pooled from the other jobs.}
  \item{shrink_sd}{Help each job's own SD with the pooled one, so that jobs with few measurements
    get honest intervals. It is on unless the prior is roberts.}
  \item{confidence}{The two widths of a 95\% interval that part high, moderate and low confidence.
    For decibels, 3 and 12. If lognormal they are ratios of its ends: 2 and 16.}
  \item{prior}{default, which does not depend on the unit, or roberts, the paper's model.}
  \item{experts}{A table of job codes, with the lower and upper end of an expert's 95\% range.}
  \item{time}{A column of years or dates. Each job is then estimated for each period.}
  \item{periods}{The years in which new periods start. By default 1984, 1993, 2001, 2010.}
  \item{trend}{Give each top group a straight trend over time, in place of periods.}
  \item{years}{With a trend, the years to estimate. By default those that have data.}
  \item{validate}{holdout, as in the paper, or kfold.}
  \item{folds}{The number of folds for kfold.}
  \item{imputations}{How many complete matrices to draw, for multiple imputation.}
  \item{cohort}{A table of people's jobs. The result is then its rows, with their estimates.}
  \item{histories}{A table with a person, job, start and end for each spell of work. The result is
    then each person's cumulative exposure, duration and intensity.}
  \item{cohort_job}{The cohort's or histories' column of job codes, if not named as in the data.}
  \item{unexposed}{Codes of jobs or groups that have no exposure in a cohort or history.}
  \item{extrapolate}{Give a person's job an exposure from the overall distribution if its whole top
    group has no data. Otherwise it is left empty.}
  \item{person}{The histories' column that names each person.}
  \item{start}{Their column of the year or date a spell began.}
  \item{end}{Their column of its end; empty if it goes on.}
  \item{until}{Their column of the date each history runs to, or one year or date for everyone.}
  \item{lag}{The years before until= that do not count.}
  \item{sources}{Columns, such as agency or industry, to count the measurements by.}
  \item{method}{exact or jags.}
  \item{level}{The probability of the intervals.}
  \item{mean}{\strong{Reading the data.} The column of each job's arithmetic mean.}
  \item{sd}{The column of its standard deviation.}
  \item{n}{The column of its number of measurements.}
  \item{gm}{The column of geometric means, in place of mean.}
  \item{gsd}{The column of GSDs, in place of sd.}
  \item{sheet}{The sheet of a workbook, by name or by number from 1.}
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
  \item{matrix}{\strong{Output.} Write a row for each job, each row of the cohort or each person of
    the histories to this .csv or .xlsx file.}
}
% Written by tools/write_r_verbs.py down to here, and by hand below.
\description{
Estimates the exposure of every job in a tree of jobs, measured or not, by borrowing from its
neighbours.
}
\value{
A \link{nondetect_result}. \code{$matrix()} gives a row for each job, and \code{predict} gives a
cohort's rows with their estimates.
}
\examples{
noise <- data.frame(
  major = rep(c("office", "factory", "farm"), each = 3),
  job = c("clerk", "typist", "porter", "welder", "grinder", "packer", "driver", "picker", "milker"),
  mean = c(68, 71, NA, 91, 94, NA, 86, 79, 82),
  sd = c(4, 5, NA, 6, 5, NA, 5, 4, 6),
  n = c(12, 8, NA, 20, 15, NA, 9, 11, 7)
)
jem <- nd_impute(noise, levels = c("major", "job"))
jem$matrix()
}
