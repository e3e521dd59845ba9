"""Telling prose from tokens, and the defaults of the cleaning options for prose."""

import itertools
import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lda_cli.corpus import stop_lists
from lda_cli.corpus.chunks import Chunk, Text
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.stopwords import StopList
from lda_cli.corpus.words import RawText
from lda_cli.runtime.progress import log
from lda_cli.settings import Cleaning
from lda_cli.settings.kinds import OFF

SAMPLE_CHARACTERS = 60_000
SAMPLE_STRETCHES = 30  # spread over the first chunks, so that no title page or licence decides
FIRST_CHARACTERS = 500_000

SIGNS = ",.!?;:،؟।。，、！？า"  # the last is the commonest letter of Thai
FREE_MARKS = ",.،。，、"  # French sets the others apart even in prose
# A word, and then a mark that ends it. Chinese and Japanese go straight on, and Thai has neither marks nor spaces.
LETTER = r"[^\x00-@\[-`{-\xbf]"  # roughly, but with the vowel signs that \w leaves out
CLINGING = LETTER + r"{2} (?: [\"'’”»)]* [,.!?;:،؟।]+ [\"'’”»“«)]* (?:$|<) | [。，、！？] ) | [ก-๛]{25}"
ABBREVIATION = r"[A-Z]?\w{1,3}\."

LEAST_CLINGING = 0.02  # of the tokens
LEAST_DISTINCT = 3  # and they must be many different ones, since tokens may include abbreviations
LEAST_DISTINCT_SHARE = 0.05
MOST_CLINGING = 0.45  # more, without stop words, is a list with commas
LEAST_CAPITALS = 0.02
LEAST_STOP_WORDS = 0.15  # of the words, for a text to be in a language
LEAST_MORE_STOP_WORDS = 0.05  # and for it to be in another too
LEAST_DISTINCT_STOP_WORDS = 10  # of that other, or of any language in text without punctuation

CHECKED_WORD_COUNT = 10  # the commonest words, which are checked for function words

SMALL_TOKENS = 2000  # below this, no word is too rare
MIN_DF = {20: 2, 500: 3, 5000: 5}  # from each number of documents


def peek(chunks: Iterator[Chunk]) -> tuple[str, Iterator[Chunk]]:
    """Return a sample of the first text, and all the chunks again. The sample is empty for lists of tokens and bags."""
    first: list[Chunk] = []
    text = ""
    for chunk in chunks:
        first.append(chunk)
        if not isinstance(chunk, Text) or chunk.is_tokens:
            return "", itertools.chain(first, chunks)
        text += chunk.lines
        if len(text) >= FIRST_CHARACTERS:
            break
    text = text[:FIRST_CHARACTERS]  # so that every format gives the same sample
    if len(text) > SAMPLE_CHARACTERS:
        starts = range(0, len(text), len(text) // SAMPLE_STRETCHES)
        text = " ".join(text[start : start + SAMPLE_CHARACTERS // SAMPLE_STRETCHES] for start in starts)
    return text, itertools.chain(first, chunks)


def _clinging_share(terms: Counter[str]) -> float:
    """0 if the marks are tokens of their own, or are only those of a few abbreviations."""
    ends = re.compile(CLINGING, re.VERBOSE).search
    clinging = {term: count for term, count in terms.items() if not term.isalnum() and ends(term)}
    plain = [term for term in clinging if not re.fullmatch(ABBREVIATION, term)]
    if len(plain) < max(LEAST_DISTINCT, LEAST_DISTINCT_SHARE * len(terms)):
        return 0
    total = sum(clinging.values())
    return total / terms.total() if total > 2 * sum(terms[mark] for mark in FREE_MARKS) else 0


def _languages(terms: list[str], min_distinct_stop_words: int = 1) -> list[str]:
    splitter = RawText(StopList([], []), (), None)
    splitter.unspaced.is_trial = True
    words = Counter[str]()
    for term, count in Counter(splitter.mend(" ".join(terms)).split()).items():
        for piece in splitter.split(term):
            if isinstance(piece, str):
                words[piece] += count
    total = words.total()
    languages: list[str] = []
    while True:
        code, stop_words = stop_lists.likeliest(words)
        enough = LEAST_MORE_STOP_WORDS if languages else LEAST_STOP_WORDS
        if stop_words.total() <= enough * total or len(stop_words) < min_distinct_stop_words:
            return languages
        min_distinct_stop_words = LEAST_DISTINCT_STOP_WORDS
        languages.append(code)
        words -= stop_words + Counter({letter: words[letter] for letter in string.ascii_lowercase})  # lists share these


def detect_prose_languages(sample: str, is_raw: bool) -> tuple[str, ...] | None:
    """Return the codes of the stop lists for a sample of prose, which may be none. Return None if it is not prose.

    Text without punctuation could be a tokenized corpus, so it is prose only if the user has declared that it `is_raw`.
    """
    if not is_raw and not any(sign in sample for sign in SIGNS):
        return None
    terms = sample.split()
    counts = Counter(terms)
    if (clinging := _clinging_share(counts)) < LEAST_CLINGING:
        languages = _languages(terms, LEAST_DISTINCT_STOP_WORDS) if is_raw else []
        return tuple(languages) or None
    languages = _languages(terms)
    capitals = sum(count for term, count in counts.items() if term[0].isupper()) / len(terms)
    has_case = any(term.lower() != term.upper() for term in terms[:: 1 + len(terms) // 5])
    if not languages and has_case and (capitals < LEAST_CAPITALS or clinging > MOST_CLINGING):
        return None
    return tuple(languages)


def with_min_df(cleaning: Cleaning, n_documents: int, n_tokens: int) -> Cleaning:
    reached = [least for size, least in MIN_DF.items() if n_documents >= size and n_tokens >= SMALL_TOKENS]
    return replace(cleaning, min_df=max(reached, default=None))


def warn_of_function_words(corpus: Corpus) -> None:
    """Log a warning if most of the corpus's commonest words are stop words, since those would then head its topics."""
    commonest = corpus.vocabulary[:CHECKED_WORD_COUNT]
    if len(commonest) == CHECKED_WORD_COUNT and (language := stop_lists.likely_language(commonest)):
        tokenize = "" if corpus.recipe.tokenize else ", and --tokenize if this is raw text"
        log.warning(
            f"{corpus.name}: its commonest words are function words ({' '.join(commonest[:5])}), which will fill the "
            f"topics. To remove them, add --stopwords {language}{tokenize}. To keep them, add --stopwords {OFF}."
        )
