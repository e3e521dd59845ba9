"""The kernels of csrc/vector.pxi, where each is documented. Every build has these. Arrays are C-contiguous.

`width` is the number of topics as `padded` gives it.
"""

import numpy as np
from numpy.typing import NDArray

from .scalar import _Doubles, _Floats, _Integers, _Offsets, _Topics, _Words

def aligned_zeros[Item: np.generic](shape: int | tuple[int, ...], dtype: type[Item]) -> NDArray[Item]: ...

# lda/sweep.pxi
class Sweeper:
    def __init__(
        self,
        *,
        n_topics: int,
        width: int,
        n_wide: int,
        n_dense: int,
        row_line: _Offsets,
        starts: _Integers,
        lengths: _Integers,
        long_rows: _Integers,
        bounds: _Offsets,
        kinds: _Integers | None,
        n_threads: int,
        copy_table: bool,
        first_token: int,
    ) -> None: ...
    @property
    def words(self) -> _Words: ...
    @property
    def topics(self) -> _Topics: ...
    def count(self, words: _Words, topics: _Topics) -> None: ...
    def finish_counting(self) -> None: ...
    def set_alpha(self, alpha: _Doubles) -> None: ...
    def prepare(self, key: int, beta: _Doubles, beta_sum: float) -> None: ...
    def run(self, thread: int, first: int, last: int) -> None: ...
    def parcel(self, thread: int, batch: int) -> NDArray[np.uint64]: ...
    def apply_foreign(self, parcels: NDArray[np.uint64], thread: int) -> None: ...
    def topic_sizes(self) -> _Integers: ...
    def nonzero_counts(self, first: int, last: int) -> NDArray[np.int32]: ...

# lda/fold_in.pxi
class FoldIn:
    def __init__(self, phi: _Floats, alpha: _Doubles, seed: int) -> None: ...
    def fit(
        self, words: _Words, offsets: _Offsets, steps: int, sweeps: int, cvb0_weight: float
    ) -> tuple[_Doubles, _Topics]: ...
    def left_to_right(self, words: _Words, offsets: _Offsets, particles: int, resample: bool) -> _Doubles: ...

def token_probabilities(words: _Words, offsets: _Offsets, theta: _Floats, phi: _Floats) -> _Doubles: ...

# plsa.pxi
def em_rows(
    rows: _Floats,
    others: _Floats,
    offsets: _Offsets,
    columns: NDArray[np.int32],
    counts: _Floats,
    n_topics: int,
    least: float,
    normalise: bool,
    scores: _Doubles | None = None,
) -> None: ...
def multiply_rows(
    rows: _Floats, others: _Floats, offsets: _Offsets, columns: NDArray[np.int32], counts: _Floats
) -> None: ...

# mixture.pxi
class Mixture:
    def __init__(self, word_topic: NDArray[np.int32], tokens: _Doubles, members: _Doubles) -> None: ...
    def count(self, words: _Words, offsets: _Offsets, topics: _Topics) -> None: ...
    def sweep(
        self,
        words: _Words,
        offsets: _Offsets,
        topics: _Topics,
        alpha: _Doubles,
        beta: _Doubles,
        beta_sum: float,
        key: int,
        record: bool,
    ) -> tuple[_Offsets, _Topics, _Floats]: ...

def sum_word_rows(words: _Words, offsets: _Offsets, rows: _Floats) -> _Doubles: ...

# text/cooccurrence.pxi
def cooccurrences(
    words: _Words, offsets: _Offsets, row_of_word: NDArray[np.int32], top: NDArray[np.int32], window: int
) -> tuple[_Integers, int]: ...
