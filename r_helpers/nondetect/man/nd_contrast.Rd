\name{nd_contrast}
\alias{nd_contrast}
\encoding{UTF-8}
\title{Test whether groups with non-detects differ, and say by how much}
\usage{
nd_contrast(
  data, censored = NULL, group = NULL, baseline = NULL, paired = NULL,
  by = NULL, method = c("peto", "exact", "mle"), dist = NULL, level = 0.95,
  sheet = NULL, where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  value = NULL, flag = NULL, detected = NULL, limit = NULL, unit = NULL,
  limit_unit = NULL, sample = NULL, duration = NULL, overlap = NULL,
  period = NULL, volume = NULL, total = NULL, factors = NULL, seed = NULL,
  chains = 4, draws = NULL, burn = 1000, jobs = NULL, scheduler = NULL
)
}
\arguments{
  \item{data}{A data frame, a file's path, a vector such as \code{c(2.1, "<0.5")}, or a \code{Surv}
    object.}
  \item{censored}{Beside a vector, as in NADA: \code{TRUE} for a non-detect, whose value is then its
    limit.}
  \item{group}{The column that says which group each row is in. Without it, several columns of
    value= are compared.}
  \item{baseline}{The group that ratios are taken against. By default the first.}
  \item{paired}{Columns that identify a pair, such as a well that was sampled twice.}
  \item{by}{Columns that divide the rows into groups.}
  \item{method}{\strong{Further options.} One or more of peto, exact, mle, jags and nada; or all.}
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
  \item{seed}{\strong{Running.} Makes the draws repeatable. By default it comes from R's generator,
    so \code{set.seed} works.}
  \item{chains}{The number of chains.}
  \item{draws}{Draws to keep for each chain. By default, as many as convergence needs.}
  \item{burn}{Iterations to discard at the start of each chain.}
  \item{jobs}{Worker processes; by default one for each core. Results do not depend on it.}
  \item{scheduler}{The address of a Dask scheduler, whose workers then run the groups.}
}
% Written by tools/write_r_verbs.py down to here, and by hand below.
\description{
Gives the Peto-Peto test of two or more groups, with pairwise tests, beside ratios of the geometric
mean, the mean and the 95th percentile to those of a baseline.

The data may be a table, NADA's pair with a vector of groups, or a formula such as
\code{Cen(obs, censored) ~ site}. For pairs, write \code{~ month | well}.
}
\value{
A \link{nondetect_result}.
}
\examples{
obs <- c(2.1, 0.5, 3.4, 0.8, 0.5, 1.6, 7.2, 4.4, 0.5, 9.1)
censored <- obs == 0.5
nd_contrast(obs, censored, rep(c("north", "south"), each = 5))
}
