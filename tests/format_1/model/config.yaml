corpus: '-'
model: lda
topics: 3
iterations: 20
burn_in: 10
samples: 10
alpha: auto
beta: auto
exact: false
seed: 0
trace_every: 10
tables: tsv
encoding: utf-8
tokenize: true
stopwords:
- en
phrases: false
