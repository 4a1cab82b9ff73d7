# Seeded logistic fits with the profile limits of confint(), as CSV: one row a coefficient.
# Usage: Rscript benchmarks/confint.R SEED TABLES DESIGN
# Design 0 has normal, skewed, sparse and factor predictors. In design 1 the outcome is rare (1% to 12%),
# the samples larger and the effects smaller. Design 2 draws rows and predictors at random from the book's
# data sets, design 4 from those of MASS, and design 5 from others that come with R. Design 3 is a
# textbook's: nothing in it is skewed or rare.
arguments <- as.integer(commandArgs(trailingOnly = TRUE))
set.seed(arguments[1])
rare <- arguments[3] == 1

predictor <- function(n) {
  switch(sample(7, 1),
    rnorm(n),
    round(rnorm(n, 50, 12)),
    rlnorm(n, sdlog = 0.7) * 10^sample(0:2, 1),
    rpois(n, 2),
    rbinom(n, 1, runif(1, 0.2, 0.6)),
    rbinom(n, 1, runif(1, 0.04, 0.2)),
    factor(sample(c("a", "b", "c"), n, replace = TRUE, prob = c(5, 3, 2)))
  )
}

simulated <- function() {
  n <- sample(if (rare) c(200, 400, 1000, 2500) else c(30, 50, 80, 120, 200, 400, 1000), 1)
  data <- data.frame(setNames(replicate(sample(4, 1), predictor(n), simplify = FALSE), NULL))
  names(data) <- head(c("age", "dose", "stage", "site"), ncol(data))
  X <- scale(model.matrix(~ ., data)[, -1, drop = FALSE])
  base <- if (rare) runif(1, -4.5, -2) else runif(1, -2, 0.5)
  data$y <- rbinom(n, 1, plogis(base + X %*% rnorm(ncol(X), sd = if (rare) 0.35 else 0.6)))
  data
}

textbook <- function() {
  n <- sample(c(60, 100, 200, 400, 800), 1)
  data <- data.frame(
    dose = rnorm(n), age = sample(18:80, n, replace = TRUE), smoker = rbinom(n, 1, runif(1, 0.15, 0.5)),
    site = factor(sample(c("a", "b", "c"), n, replace = TRUE))
  )
  effects <- with(data, cbind(dose, smoker, site == "b") %*% rnorm(3, sd = 0.6) + 0.02 * (age - 30))
  data.frame(y = rbinom(n, 1, plogis(effects - 1)), data[sample(4, sample(2:4, 1))])
}

real_set <- function(data, response, event, leave = NULL) {
  data <- na.omit(as.data.frame(data))
  data.frame(y = data[[response]] == event, data[setdiff(names(data), c(response, leave))])
}
book_set <- function(name, ...) real_set(read.csv(file.path("data", paste0(name, ".csv")), na.strings = c("", "NA")), ...)
real_sets <- switch(as.character(arguments[3]),
  "2" = list(
    book_set("german", "bad", 1), book_set("credit", "Status", "bad"), book_set("default", "default", "Yes"),
    book_set("help", "female", 1, "id"), book_set("lung", "sex", 1), book_set("admissions", "admit", 1),
    book_set("veteran", "status", 1), book_set("quine", "Lrn", "SL")
  ),
  "4" = list(
    real_set(MASS::birthwt, "low", 1, "bwt"), real_set(MASS::Pima.te, "type", "Yes"),
    real_set(MASS::Boston, "chas", 1), real_set(MASS::Melanoma, "status", 1), real_set(MASS::survey, "Sex", "Male"),
    real_set(MASS::biopsy, "class", "malignant", "ID"), real_set(MASS::bacteria, "y", "y", "ID"),
    real_set(MASS::UScrime, "So", 1)
  ),
  "5" = list(
    real_set(survival::pbc, "status", 2, "id"), real_set(survival::gbsg, "status", 1, "pid"),
    real_set(survival::mgus2, "death", 1, "id"), real_set(datasets::infert, "case", 1, c("stratum", "pooled.stratum")),
    real_set(boot::urine, "r", 1), real_set(boot::nodal, "r", 1, "m"),
    real_set(rpart::kyphosis, "Kyphosis", "present"), real_set(rpart::stagec, "pgstat", 1)
  )
)

real <- function() {
  data <- sample(real_sets, 1)[[1]]
  rows <- sample(nrow(data), min(nrow(data), sample(c(60, 100, 200, 400, 1000), 1)))
  data[rows, c("y", head(sample(names(data)[-1]), sample(4, 1)))]
}

one_fit <- function() {
  fit <- glm(y ~ ., binomial, switch(arguments[3] + 1, simulated(), simulated(), real(), textbook(), real(), real()))
  table <- cbind(coef(summary(fit)), suppressMessages(confint(fit)))
  stopifnot(is.finite(table), table[, 2] < 100)  # under separation there is no estimate
  table
}

made <- 0
cat("table,term,estimate,se,z,p,lower,upper\n")
while (made < arguments[2]) {
  table <- tryCatch(suppressWarnings(one_fit()), error = function(e) NULL)
  if (is.null(table)) next
  made <- made + 1
  write.table(data.frame(made, rownames(table), table), sep = ",", row.names = FALSE, col.names = FALSE)
}
