# lda train -c configs/quickstart.yaml -o model
# Keys are the long options of `lda train`. Paths start at this file.
corpus: ../sample_corpora/sotu.tsv
topics: 15
