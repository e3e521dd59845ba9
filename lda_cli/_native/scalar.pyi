"""The kernels of csrc/scalar.pyx, where each is documented. Arrays are C-contiguous."""

import numpy as np
from numpy.typing import NDArray

_Words = NDArray[np.int32]  # (tokens)
_Topics = NDArray[np.uint16]  # (tokens), or (cells) of sparse rows
_Offsets = NDArray[np.int64]  # (rows + 1): where each document or row starts, then the total
_Integers = NDArray[np.int64]
_Floats = NDArray[np.float32]
_Doubles = NDArray[np.float64]
_Histogram = tuple[_Integers, _Integers, _Integers]

def cpu_lanes() -> int: ...

# common/counts.pxi
def key_for(key: int, position: int) -> int: ...
def random_topics(key: int, first: int, n: int, n_topics: int) -> _Topics: ...
def topics_by_word(key: int, first: int, words: _Words, n_topics: int, spread: int) -> _Topics: ...
def count_histogram(topics: _Topics, offsets: _Offsets, n_topics: int, cap: int) -> tuple[_Integers, _Integers]: ...
def add_rows[Sum: (np.float32, np.float64)](
    offsets: _Offsets,
    topics: _Topics,
    values: NDArray[Sum],
    more_offsets: _Offsets,
    more_topics: _Topics,
    more_values: _Floats | None,
    n_topics: int,
) -> tuple[_Offsets, _Topics, NDArray[Sum]]: ...
def normalise_rows(offsets: _Offsets, topics: _Topics, values: _Floats, prior: _Doubles) -> _Doubles: ...
def add_cells[Sum: (np.float32, np.float64)](table: NDArray[Sum], cells: NDArray[np.int32]) -> None: ...

# common/largest.pxi
class Largest:
    def __init__(self, n_columns: int, n: int) -> None: ...
    def add(self, scores: _Doubles) -> None: ...
    def ranked(self) -> tuple[_Doubles, _Integers]: ...

# common/special.pxi
def fixed_point(
    values: _Doubles,
    repeats: int,
    cells: _Histogram,
    totals: _Histogram,
    steps: int,
    rate: float,
    low: float,
    high: float,
) -> _Doubles: ...
def log_gamma_gain(prior: _Doubles, group: _Integers, count: _Integers, times: _Integers) -> float: ...
def between(start: float, end: float, fraction: float) -> float: ...
def exponentials(exponents: _Doubles) -> _Doubles: ...
def logarithms(values: _Doubles) -> _Doubles: ...

# lda/left_out.pxi
def left_out_ratios(
    offsets: _Offsets,
    words: _Words,
    repeats: _Floats,
    theta: _Doubles,
    counts: _Floats,
    samples: float,
    beta: _Doubles,
    sizes: _Doubles,
    shares: _Doubles,
    alpha_sum: float,
) -> tuple[_Doubles, _Doubles]: ...

# lda/regression.pxi
def linear_predictors(columns: NDArray[np.int32], values: _Doubles, coefficients: _Doubles) -> _Doubles: ...
def add_bound(
    offsets: _Offsets,
    topics: _Topics,
    counts: _Floats,
    kinds: NDArray[np.int32],
    alpha: _Doubles,
    alpha_sums: _Doubles,
    uptake: _Doubles,
    chances: _Doubles,
) -> None: ...
def add_evidence(
    offsets: _Offsets,
    topics: _Topics,
    counts: _Floats,
    kinds: NDArray[np.int32],
    alpha: _Doubles,
    alpha_sums: _Doubles,
    evidence: float,
) -> float: ...
def newton_steps(
    columns: NDArray[np.int32],
    values: _Doubles,
    observed: _Doubles,
    expected: _Doubles,
    coefficients: _Doubles,
    precision: _Doubles,
) -> _Doubles: ...

# text/tokens.pxi
class Interner:
    @property
    def bytes_held(self) -> int: ...
    def __len__(self) -> int: ...
    def split(self, text: bytes) -> tuple[_Words, _Offsets, list[bytes]]: ...

def expand(terms: _Words, offsets: _Offsets, starts: _Offsets, items: _Words) -> tuple[_Words, _Offsets]: ...
def tally(words: _Words, offsets: _Offsets, first_document: int, found: _Integers) -> None: ...
def shuffle(words: _Words, offsets: _Offsets, key: int) -> None: ...
def content_keys(words: _Words, offsets: _Offsets, seed: int) -> NDArray[np.uint64]: ...
def join_words(words: _Words, offsets: _Offsets, starts: _Offsets, spellings: bytes) -> bytes: ...

# text/probabilities.pxi
def format_rows(
    heads: tuple[bytes, _Offsets], values: _Doubles, tails: tuple[bytes, _Offsets], separator: int
) -> memoryview: ...
