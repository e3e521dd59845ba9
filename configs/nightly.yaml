# For cron: skip if nothing changed, else start from last night's topics.
corpus: ../sample_corpora/sotu.tsv
output: ../nightly-lda-k15
topics: 15
update: true
max-drift: 0.3  # keep the old model, and exit 4, if a topic moves further
