"""The highest scores in each column of a table that arrives a few rows at a time."""

cdef inline bint ranks_lower(double score, int64_t row, double other_score, int64_t other_row) noexcept nogil:
    return score < other_score or (score == other_score and row > other_row)


cdef void replace_lowest(double* scores, int64_t* rows, int64_t size, double score, int64_t row) noexcept nogil:
    """Put an entry in place of the root of a heap whose root ranks lowest."""
    cdef int64_t at = 0
    cdef int64_t child = 1
    while child < size:
        if child + 1 < size and ranks_lower(scores[child + 1], rows[child + 1], scores[child], rows[child]):
            child += 1
        if not ranks_lower(scores[child], rows[child], score, row):
            break
        scores[at] = scores[child]
        rows[at] = rows[child]
        at = child
        child = 2 * at + 1
    scores[at] = score
    rows[at] = row


cdef class Largest:
    """Keeps the `n` highest scores of each column, and their rows. Ties go to the earlier row."""

    cdef double[:, ::1] scores  # (columns, n): a heap for each column
    cdef int64_t[:, ::1] rows
    cdef double[::1] lowest     # (columns): the heaps' roots, side by side
    cdef int64_t n_rows

    def __init__(self, int64_t n_columns, int64_t n):
        require(n > 0, "there must be room for a score")
        self.scores = np.full((n_columns, n), -np.inf)
        self.rows = np.zeros((n_columns, n), np.int64)
        self.lowest = np.full(n_columns, -np.inf)

    def add(self, const double[:, ::1] scores):
        """Take the table's next rows (rows, columns)."""
        require(scores.shape[1] == self.lowest.shape[0], "the rows have the wrong number of columns")
        cdef int64_t row, column
        with nogil:
            for row in range(scores.shape[0]):
                for column in range(scores.shape[1]):
                    if scores[row, column] > self.lowest[column]:
                        replace_lowest(
                            &self.scores[column, 0], &self.rows[column, 0], self.scores.shape[1],
                            scores[row, column], self.n_rows + row,
                        )
                        self.lowest[column] = self.scores[column, 0]
        self.n_rows += scores.shape[0]

    def ranked(self):
        """The scores and their rows, both (columns, n), highest first."""
        scores = np.asarray(self.scores)
        rows = np.asarray(self.rows)
        order = np.lexsort((rows, -scores))
        return np.take_along_axis(scores, order, 1), np.take_along_axis(rows, order, 1)
