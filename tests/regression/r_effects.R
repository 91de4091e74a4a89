# Writes r_effects.json: simulated data, and what ordinal, emmeans, rms and mice make of them.
# Run it from this folder with: Rscript r_effects.R
suppressMessages({library(ordinal); library(emmeans); library(rms); library(mice); library(jsonlite)})
set.seed(29)
n <- 360
d <- data.frame(g = rep(1:40, each = 9), item = rep(1:9, 40), x = round(rnorm(n), 2),
                arm = rep(c("a", "b", "c"), n / 3), z = round(rnorm(n), 2), w = round(rnorm(n), 2))
latent <- with(d, (0.7 + rnorm(40, 0, 0.8)[g]) * x + rnorm(40)[g] + rnorm(9, 0, 0.6)[item] +
                 (arm == "b") * (0.5 + rnorm(40, 0, 1.5)[g]) + (arm == "c") * rnorm(40, 0, 1.5)[g])
d$y <- findInterval(latent + rlogis(n), c(-1, 0.4, 1.8))
d$event <- as.integer(d$y > 1)
data <- d
d <- transform(d, y = ordered(y), g = factor(g), item = factor(item))
slopes <- lapply(list(x = y ~ x + arm + (1 + x | g), arm = y ~ x + arm + (1 + arm | g),
                      crossed = y ~ x + arm + (1 + x | g) + (1 | item)), function(f) {
  m <- clmm(f, data = d)
  at <- c("x", "armb", "armc", "0|1", "1|2", "2|3")
  list(loglik = logLik(m)[1], estimates = coef(m)[at], errors = sqrt(diag(vcov(m)))[at],
       covariance = VarCorr(m)$g[, ], modes = as.matrix(ranef(m)$g),
       deviations = sqrt(as.matrix(attr(ranef(m, condVar = TRUE)$g, "condVar"))))
})
m <- clm(y ~ x * arm, data = d)
pairs <- summary(pairs(emmeans(m, "arm", at = list(x = 1))), adjust = "holm")
curved <- anova(clm(y ~ x + arm, data = d), clm(y ~ splines::bs(x, df = 5) + arm, data = d))
internal <- lapply(c(event = "event", y = "y"), function(response) {
  fit <- lrm(reformulate(c("x", "arm", "z", "w"), response), d[1:120, ], x = TRUE, y = TRUE)
  as.list(rms::validate(fit, B = 2000)[c("Dxy", "Slope", "B"), "index.corrected"])
})
imputed <- lapply(1:5, function(j) replace(d$arm, 1:120, sample(d$arm[1:120])))
fits <- function(f) as.mira(lapply(imputed, function(a) glm(f, binomial, transform(d, arm = a))))
pooled <- D1(fits(event ~ x + arm), fits(event ~ x))$result
writeLines(toJSON(list(data = data, slopes = slopes, pairs = pairs[c("estimate", "SE", "p.value")],
                       curved = curved$LR.stat[2], internal = internal, imputed = imputed,
                       pooled = pooled[1, 1:4]),
                  digits = 8, dataframe = "columns", auto_unbox = TRUE), "r_effects.json")
