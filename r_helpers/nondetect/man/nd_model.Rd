\name{nd_model}
\alias{nd_model}
\encoding{UTF-8}
\title{Explain measurements with non-detects by a formula: Bayes beside maximum likelihood}
\usage{
nd_model(
  formula, data, method = NULL, oel = NULL, by = NULL, dist = NULL,
  weights = NULL, strata = NULL, psu = NULL, predict = NULL, level = 0.95,
  sheet = NULL, where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  value = NULL, flag = NULL, detected = NULL, limit = NULL, unit = NULL,
  limit_unit = NULL, sample = NULL, duration = NULL, overlap = NULL,
  period = NULL, volume = NULL, total = NULL, factors = NULL, seed = NULL,
  chains = 4, draws = NULL, burn = 1000, jobs = NULL, scheduler = NULL,
  imputations = 20, completed = NULL
)
}
\arguments{
  \item{formula}{The results, a ~ and the terms, as in conc ~ task + date + (1|worker).}
  \item{data}{A file or a data frame, with the results and the formula's columns.}
  \item{method}{One or more of hmc, mle, jags and nada; or all. By default hmc and mle, or for a
    survey mle alone.}
  \item{oel}{The exposure limit: a number, which may have a unit; a column; or a table of agents and
    their exposure limits.}
  \item{by}{Columns that divide the rows into groups.}
  \item{dist}{\strong{Further options.} lognormal (the default), or normal, as for decibels.}
  \item{weights}{The column of a survey's weights.}
  \item{strata}{The column of a survey's strata.}
  \item{psu}{The column of a survey's primary sampling units.}
  \item{predict}{A file or data frame of new rows. Adds the GM, AM and P95 of each.}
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
  \item{imputations}{\strong{Output.} The number of data sets in completed=.}
  \item{completed}{Write completed data sets, for multiple imputation, to this CSV file.}
}
% Written by tools/write_r_verbs.py down to here, and by hand below.
\description{
Fits a censored linear or mixed model, by Bayes and by maximum likelihood.

The formula is written as for \code{lm} or \code{lme4}. Its left side is a column of results, in
which a non-detect may be text such as \code{"<0.5"} or have a column of flags; or it is
\code{Cen(value, censored)} or \code{Surv(...)}. Logs are taken for you. The right side may use
\code{factor}, \code{relevel}, \code{I}, \code{log}, \code{sqrt}, \code{scale}, \code{poly},
\code{ns}, \code{bs} and \code{season}. It is parsed and never run, so compute anything else
beforehand. Random slopes are independent of the random intercepts at their covariate's mean.
}
\value{
A \link{nondetect_result}, which also answers \code{vcov}, \code{logLik}, \code{AIC}, \code{anova},
\code{residuals}, \code{fitted}, \code{sigma}, \code{predict}, \code{glance} and \code{augment}.
\code{$completed()} gives data sets for multiple imputation, and \code{$compare(other)} ranks
models by AIC and LOO.
}
\examples{
set.seed(1)
wells <- data.frame(depth = runif(60, 5, 50), zone = c("basin", "fan"))
conc <- rlnorm(60, 2 - 0.04 * wells$depth + (wells$zone == "fan"))
wells$conc <- ifelse(conc < 2, "<2", signif(conc, 3))
fit <- nd_model(conc ~ zone + depth, wells)
fit
coef(fit, method = "mle")
predict(fit, data.frame(zone = "fan", depth = 10), oel = 50)
}
