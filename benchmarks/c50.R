# C5.0 rules. Each argument is a folder with train.csv, test.csv and kinds.txt.
suppressMessages(library(C50))
for (folder in commandArgs(trailingOnly = TRUE)) {
  kinds <- readLines(file.path(folder, "kinds.txt"))
  read <- function(name) read.csv(file.path(folder, name), colClasses = kinds, na.strings = "?")
  train <- read("train.csv")
  both <- rbind(train, read("test.csv"))
  learned <- seq_len(nrow(train))
  inputs <- both[, -ncol(both)]
  inputs <- inputs[sapply(inputs, nlevels) != 1]  # C5.0 refuses a category with one value.
  answers <- both[, ncol(both)]
  x <- inputs[learned, ]
  y <- answers[learned]
  seconds <- system.time(model <- C5.0(x, y, rules = TRUE))[["elapsed"]]
  conditions <- sum(as.integer(sub('conds="', "", regmatches(model$rules, gregexpr('conds="[0-9]+', model$rules))[[1]])))
  cat(mean(predict(model, inputs[-learned, ]) == answers[-learned]), conditions, seconds, "\n")
}
