# Times praznik on a table of doubles stored by column, the class last. Prints method, seconds and picks.
library(praznik)
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(arguments[2])
k <- as.integer(arguments[3])
table <- as.data.frame(matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), nrow = rows))
X <- table[-ncol(table)]
y <- factor(table[[ncol(table)]])
for (method in c("CMIM", "JMI", "MRMR")) {
  select <- function() get(method)(X, y, k = k, threads = 1)
  picks <- select()$selection - 1
  seconds <- replicate(3, sum(system.time(select())[1:2]))
  cat(method, median(seconds), picks, "\n")
}
