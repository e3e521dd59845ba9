"""Print the seconds that gensim takes to score topics from a file, and the score.

gensim_coherence.py CORPUS MEASURE < TOP_WORDS.json
"""

import json
import sys
import time

from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from peers import documents


def main(corpus, measure):
    topics = json.load(sys.stdin)
    start = time.perf_counter()
    texts = documents(corpus)
    model = CoherenceModel(
        topics=topics, texts=texts, dictionary=Dictionary(texts), coherence=measure, topn=10, processes=2
    )
    score = model.get_coherence()
    print(time.perf_counter() - start, score)


if __name__ == "__main__":
    main(*sys.argv[1:])
