\name{nd_regress}
\alias{nd_regress}
\encoding{UTF-8}
\title{Predict one chemical from others, when any of them may be censored or missing}
\usage{
nd_regress(
  data, y, x, group = NULL, oel = NULL, covariates = NULL, categorical = NULL,
  structure = NULL, residual_sd = "each", method = "gibbs", prior = "default",
  variance_prior = "inverse_gamma", dist = NULL, x_dist = NULL, predict = NULL,
  level = 0.95, value = NULL, y_flag = NULL, x_flag = NULL, y_detected = NULL,
  x_detected = NULL, y_limit = NULL, x_limit = NULL, y_unit = NULL,
  x_unit = NULL, y_limit_unit = NULL, x_limit_unit = NULL, sheet = NULL,
  where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  sample = NULL, duration = NULL, overlap = NULL, period = NULL, volume = NULL,
  total = NULL, factors = NULL, seed = NULL, chains = 4, draws = NULL,
  burn = 1000, jobs = NULL, imputations = 20, completed = NULL,
  save_prior = NULL
)
}
\arguments{
  \item{data}{A file or a data frame, with a column or with rows for each chemical.}
  \item{y}{The chemical to estimate: a column, or an analyte.}
  \item{x}{The chemicals that predict it.}
  \item{group}{Columns that divide the rows into exposure groups.}
  \item{oel}{The exposure limit: a number, which may have a unit; a column; or a table of agents and
    their exposure limits.}
  \item{covariates}{\strong{Further options.} Other predictors, which are not logged: numbers, dates
    or categories.}
  \item{categorical}{Covariates that are categories, though coded as numbers.}
  \item{structure}{One or more of hierarchical (the default with groups), common_slope, common_line
    (the default without) and intercept_only; or all. Several are ranked.}
  \item{residual_sd}{each, for a scatter about the line that differs between groups, or common, for
    one that all share, as in an ordinary mixed model.}
  \item{method}{One or more of gibbs, jags, and for the common line mle, nada and drop. kendall
    gives the rank correlation.}
  \item{prior}{default, which pools groups and is scaled by the data; groth; or an earlier result,
    or a file from save_prior, whose line becomes the prior.}
  \item{variance_prior}{inverse_gamma, or uniform on the logs of GSDs from 1.01 to 12.}
  \item{dist}{lognormal or normal. By default lognormal, but normal for decibels.}
  \item{x_dist}{lognormal or normal for each x, as dist= is for y.}
  \item{predict}{A file or data frame of new rows. Adds a prediction of y for each.}
  \item{level}{The probability of the intervals.}
  \item{value}{\strong{Reading the data.} For a table with a row for each chemical, which needs
    sample=: its column of results, if several could be.}
  \item{y_flag}{A column of signs or qualifiers for y, or one that is true for a non-detect.}
  \item{x_flag}{The same for each x.}
  \item{y_detected}{A column that is true where y was detected.}
  \item{x_detected}{The same for each x.}
  \item{y_limit}{The detection limit of y: a column, or one number for all rows.}
  \item{x_limit}{The same for each x.}
  \item{y_unit}{The unit of y: a column, or a unit such as ppb.}
  \item{x_unit}{The same for each x.}
  \item{y_limit_unit}{The unit of y's detection limits, if it differs: a column or a unit.}
  \item{x_limit_unit}{The same for each x.}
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
  \item{imputations}{\strong{Output.} The number of data sets in completed=.}
  \item{completed}{Write completed data sets, for multiple imputation, to this CSV file.}
  \item{save_prior}{Write the fitted line to this JSON file, to be the prior for other data.}
}
% Written by tools/write_r_verbs.py down to here, and by hand below.
\description{
Fits a line between the logs of chemicals, with censoring in any of them, and predicts new rows.

A column may be a \code{Surv} object. Without \code{data}, \code{y} and \code{x} are the vectors
themselves, as are \code{y_flag}, \code{x_flag} and \code{group}.
}
\value{
A \link{nondetect_result}. \code{predict} takes new rows, and \code{$completed()} gives data sets
for multiple imputation.
}
\examples{
set.seed(1)
thc <- rlnorm(40, 5)
xylene <- 0.02 * thc * rlnorm(40, 0, 0.3)
line <- nd_regress(y = pmax(xylene, 1), y_flag = xylene < 1, x = thc)
line
predict(line, data.frame(x = c(100, 300)))
}
