\name{nd_replicate}
\alias{nd_replicate}
\encoding{UTF-8}
\title{Run a WinBUGS, OpenBUGS or JAGS model as it was printed}
\usage{
nd_replicate(
  model, data = NULL, inits = NULL, monitor = NULL, against = NULL,
  choose = NULL, dialect = NULL, modules = NULL, run = TRUE, level = 0.95,
  seed = NULL, chains = 4, draws = NULL, burn = 1000, jobs = NULL, adapt = NULL,
  thin = 1
)
}
\arguments{
  \item{model}{A text file, an .odc document, a script, a working folder, or the text itself.}
  \item{data}{Files or text (BUGS list, rectangular, R dump, .RData, .rds, JSON, CSV), dicts or data
    frames.}
  \item{inits}{Initial values, in the same forms. The chains take the sets in turn.}
  \item{monitor}{Nodes such as beta, beta[2] or deviance. By default, the unobserved parameters.}
  \item{against}{A table of published means, SDs or intervals to compare with.}
  \item{choose}{\strong{Further options.} Where a document has several: which to take, as in model2,
    data1 or results3.}
  \item{dialect}{bugs or jags. By default it is told from the code and the data.}
  \item{modules}{JAGS modules to load: glm, mix, msm or none. By default, glm if a trial favours
    it.}
  \item{run}{Sample. Without it, the model is only translated and checked.}
  \item{level}{The probability of the intervals.}
  \item{seed}{\strong{Running.} Makes the draws repeatable. By default it comes from R's generator,
    so \code{set.seed} works.}
  \item{chains}{The number of chains.}
  \item{draws}{Draws to keep for each chain. By default, as many as convergence needs.}
  \item{burn}{Iterations to discard at the start of each chain.}
  \item{jobs}{Worker processes; by default one for each core. Results do not depend on it.}
  \item{adapt}{Iterations in which JAGS tunes its samplers, before burn-in. By default 500, or more
    if they need it.}
  \item{thin}{Keep one iteration in this many, to save memory.}
}
% Written by tools/write_r_verbs.py down to here, and by hand below.
\description{
Translates a model to JAGS where it needs that, and runs it until it converges. JAGS runs in other
processes, so rjags is neither needed nor disturbed.

The first three arguments take what \code{rjags::jags.model} takes. \code{model} may be a
connection, \code{data} a list or an environment, and \code{inits} a list, a list of lists, or a
function that may have the argument \code{chain}.
}
\value{
A \link{nondetect_result}. \code{$code} is the model that JAGS ran.
}
\examples{
model <- "model {
  for (i in 1:N) { y[i] ~ dnorm(mu, 1) }
  mu ~ dnorm(0, 0.001)
}"
run <- nd_replicate(model, list(N = 4, y = c(1.2, 0.4, NA, 2.1)), monitor = "mu", jobs = 1)
run
coda::HPDinterval(coda::as.mcmc.list(run))[[1]]
}
