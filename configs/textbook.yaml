# The sequential chain with fixed priors, reporting its last state, as most papers run it.
corpus: ../sample_corpora/planted/corpus.txt
topics: 5
alpha: [0.2, 0.2, 0.2, 0.2, 0.2]  # or one number for every topic
beta: 5e-2
iterations: 500
samples: 1
exact: true
starts: 1
trace-every: 1
seed: 1
