corpus: '-'
model: lda
topics: 7
iterations: 30
starts: 6
burn_in: 4
samples: 26
alpha: auto
beta: auto
seed_words:
  common:
  - s4w1
  - s4w2 s4w3
label_column: label
covariates: side*age
exact: false
seed: 0
trace_every: 10
tables: tsv
input_format: csv
encoding: utf-8
tokenize: true
stopwords:
- en
drop_words: []
phrases: false
drop_even: false
