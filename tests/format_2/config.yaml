input_format: csv
tokenize: true
stopwords: [en]
seed_words:
  common: [s4w1, s4w2 s4w3]
label_column: label
covariates: side*age
topics: 7
starts: 6
iterations: 30
