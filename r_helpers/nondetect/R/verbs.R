# Written by tools/write_r_verbs.py. Do not edit.

nd_compare <- function(
  data, censored = NULL,
  method = c("jags", "exact", "nada", "mle", "km", "ros", "sub_limit", "sub_half", "drop"),
  oel = NULL, by = NULL, dist = NULL, quantities = NULL, prior = "default",
  form = NULL, level = 0.95, sheet = NULL, where = NULL, drop_columns = NULL,
  layout = NULL, codes = NULL, encoding = NULL, date_order = NULL,
  to_unit = NULL, filled = NULL, value = NULL, flag = NULL, detected = NULL,
  limit = NULL, unit = NULL, limit_unit = NULL, sample = NULL, duration = NULL,
  overlap = NULL, period = NULL, volume = NULL, total = NULL, factors = NULL,
  seed = NULL, chains = 4, draws = NULL, burn = 1000, jobs = NULL,
  scheduler = NULL, imputations = 20, completed = NULL
) {
  call_verb("compare", match.call(), environment())
}

nd_fit <- function(
  data, censored = NULL, method = "exact", oel = NULL, by = NULL, dist = NULL,
  quantities = NULL, prior = "default", form = NULL, level = 0.95, sheet = NULL,
  where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  value = NULL, flag = NULL, detected = NULL, limit = NULL, unit = NULL,
  limit_unit = NULL, sample = NULL, duration = NULL, overlap = NULL,
  period = NULL, volume = NULL, total = NULL, factors = NULL, seed = NULL,
  chains = 4, draws = NULL, burn = 1000, jobs = NULL, scheduler = NULL,
  imputations = 20, completed = NULL
) {
  call_verb("fit", match.call(), environment())
}

nd_decide <- function(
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
) {
  call_verb("decide", match.call(), environment())
}

nd_audit <- function(
  data, censored = NULL, oel, judgement, by = NULL, assessor = NULL,
  statistic = "p95", cuts = NULL, prior = "banerjee", gm_range = NULL,
  gsd_range = NULL, dist = NULL, level = 0.9, sheet = NULL, where = NULL,
  drop_columns = NULL, layout = NULL, codes = NULL, encoding = NULL,
  date_order = NULL, to_unit = NULL, filled = NULL, value = NULL, flag = NULL,
  detected = NULL, limit = NULL, unit = NULL, limit_unit = NULL, sample = NULL,
  duration = NULL, overlap = NULL, period = NULL, volume = NULL, total = NULL,
  factors = NULL
) {
  call_verb("audit", match.call(), environment())
}

nd_model <- function(
  formula, data, method = NULL, oel = NULL, by = NULL, dist = NULL,
  weights = NULL, strata = NULL, psu = NULL, predict = NULL, level = 0.95,
  sheet = NULL, where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  value = NULL, flag = NULL, detected = NULL, limit = NULL, unit = NULL,
  limit_unit = NULL, sample = NULL, duration = NULL, overlap = NULL,
  period = NULL, volume = NULL, total = NULL, factors = NULL, seed = NULL,
  chains = 4, draws = NULL, burn = 1000, jobs = NULL, scheduler = NULL,
  imputations = 20, completed = NULL
) {
  call_verb("model", match.call(), environment())
}

nd_contrast <- function(
  data, censored = NULL, group = NULL, baseline = NULL, paired = NULL,
  by = NULL, method = c("peto", "exact", "mle"), dist = NULL, level = 0.95,
  sheet = NULL, where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  value = NULL, flag = NULL, detected = NULL, limit = NULL, unit = NULL,
  limit_unit = NULL, sample = NULL, duration = NULL, overlap = NULL,
  period = NULL, volume = NULL, total = NULL, factors = NULL, seed = NULL,
  chains = 4, draws = NULL, burn = 1000, jobs = NULL, scheduler = NULL
) {
  call_verb("contrast", match.call(), environment())
}

nd_trend <- function(
  data, censored = NULL, time, season = NULL, covariates = NULL, by = NULL,
  method = c("kendall", "mle"), dist = NULL, level = 0.95, sheet = NULL,
  where = NULL, drop_columns = NULL, layout = NULL, codes = NULL,
  encoding = NULL, date_order = NULL, to_unit = NULL, filled = NULL,
  value = NULL, flag = NULL, detected = NULL, limit = NULL, unit = NULL,
  limit_unit = NULL, sample = NULL, duration = NULL, overlap = NULL,
  period = NULL, volume = NULL, total = NULL, factors = NULL, seed = NULL,
  chains = 4, draws = NULL, burn = 1000, jobs = NULL, scheduler = NULL
) {
  call_verb("trend", match.call(), environment())
}

nd_regress <- function(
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
) {
  call_verb("regress", match.call(), environment())
}

nd_impute <- function(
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
) {
  call_verb("impute", match.call(), environment())
}

nd_cluster <- function(
  data, id = NULL, clusters = NULL, coding = NULL, questions = NULL,
  ignore = NULL, by = NULL, signs = NULL, set_aside = TRUE, ratings = NULL,
  counts = NULL, homogeneity = 0.75, new = NULL, period = NULL, show = NULL,
  reviewed = NULL, method = "ward", sheet = NULL, where = NULL,
  drop_columns = NULL, layout = NULL, codes = NULL, encoding = NULL,
  date_order = NULL, draft = NULL, workbook = NULL, second_sheet = NULL,
  disagreements = NULL, labels = NULL, profiles = NULL
) {
  call_verb("cluster", match.call(), environment())
}

nd_replicate <- function(
  model, data = NULL, inits = NULL, monitor = NULL, against = NULL,
  choose = NULL, dialect = NULL, modules = NULL, run = TRUE, level = 0.95,
  seed = NULL, chains = 4, draws = NULL, burn = 1000, jobs = NULL, adapt = NULL,
  thin = 1
) {
  call_verb("replicate", match.call(), environment())
}

nd_summarise <- function(samples, monitor = NULL, level = 0.95) {
  call_verb("summarise", match.call(), environment())
}

nd_read <- function(
  data, censored = NULL, by = NULL, sheet = NULL, where = NULL,
  drop_columns = NULL, layout = NULL, codes = NULL, encoding = NULL,
  date_order = NULL, to_unit = NULL, filled = NULL, value = NULL, flag = NULL,
  detected = NULL, limit = NULL, unit = NULL, limit_unit = NULL, sample = NULL,
  duration = NULL, overlap = NULL, period = NULL, volume = NULL, total = NULL,
  factors = NULL, draft = NULL
) {
  call_verb("read", match.call(), environment())
}

nd_show <- function(saved) {
  call_verb("show", match.call(), environment())
}

nd_doctor <- function(strict = FALSE) {
  call_verb("doctor", match.call(), environment())
}
