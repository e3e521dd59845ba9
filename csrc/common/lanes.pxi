"""Cython's view of lanes.h, and sums across lanes in the one order that every build shares."""

cdef extern from "common/lanes.h" nogil:
    enum: COLUMNS, LANES, PARTS
    # Vectors in C; declared as scalars so that the arithmetic operators work.
    ctypedef float lanes
    ctypedef int int_lanes
    lanes splat(float)
    int_lanes splat_int(int32_t)
    int_lanes lane_numbers()
    lanes load(const float*)
    int_lanes load_ints(const int32_t*)
    int_lanes load_shorts(const uint16_t*)
    void store(float*, lanes)
    void store_ints(int32_t*, int_lanes)
    lanes to_floats(int_lanes)
    int_lanes at_most(lanes, lanes)
    int_lanes equal(int_lanes, int_lanes)
    int_lanes below(int_lanes, int_lanes)
    int_lanes choose_ints(int_lanes, int_lanes, int_lanes)
    lanes choose(int_lanes, lanes, lanes)
    uint32_t true_bits(int_lanes)
    lanes gather(const float*, const int32_t*)
    int_lanes successors(int_lanes, int_lanes)
    int_lanes predecessors(int_lanes, int_lanes)
    void transpose(const float*, lanes*)
    lanes uniform(const uint32_t*, const uint32_t*, uint32_t)


cdef inline void clear(lanes* running) noexcept nogil:
    cdef int part
    for part in range(PARTS):
        running[part] = splat(0)


cdef inline void store_columns(float* to, const lanes* running) noexcept nogil:
    cdef int part
    for part in range(PARTS):
        store(to + part * LANES, running[part])


cdef inline float total(const lanes* running) noexcept nogil:
    cdef float columns[COLUMNS]
    cdef float quarters[4]
    cdef int i
    store_columns(columns, running)
    for i in range(4):
        quarters[i] = (columns[i] + columns[i + 8]) + (columns[i + 4] + columns[i + 12])
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])


cdef inline double precise_total(const float* values, int width) noexcept nogil:
    cdef double columns[COLUMNS]
    cdef double result = 0
    cdef int i, j
    for i in range(COLUMNS):
        columns[i] = 0
    for j in range(0, width, 16):
        for i in range(COLUMNS):
            columns[i] += values[j + i]
    for i in range(COLUMNS):
        result += columns[i]
    return result


cdef enum:
    FLOAT_TERMS = 16384  # a float32 sum drifts as it grows, so after this many terms it is carried into a double


cdef inline void carry(float* sums, double* carried, int width) noexcept nogil:
    """Add `sums` to `carried`, and start them again from zero."""
    cdef int i
    for i in range(width):
        carried[i] += sums[i]
        sums[i] = 0


cdef inline void carry_back(float* sums, double* carried, int width) noexcept nogil:
    """Leave the whole totals in `sums`, and zeros in `carried`."""
    cdef int i
    for i in range(width):
        sums[i] = carried[i] + sums[i]
        carried[i] = 0


cdef inline int find_in_column(const float* sums, int rows, int column, float target) noexcept nogil:
    """The index that `target` falls on, given running sums down each of the COLUMNS columns."""
    cdef int row = 0
    cdef int half
    sums += column
    if rows <= 4:
        for half in range(rows - 1):
            row += sums[half * COLUMNS] <= target
    else:
        while rows > 1:
            half = rows >> 1
            row += half & -<int>(sums[(row + half - 1) * COLUMNS] <= target)
            rows -= half
    return row * COLUMNS + column


cdef inline int find(const float* sums, int rows, float target) noexcept nogil:
    """As `find_in_column`, for a target somewhere among all the columns."""
    cdef const float* totals = sums + (rows - 1) * COLUMNS
    cdef float ends[COLUMNS]
    cdef int column = 0
    cdef int i
    ends[0] = 0
    for i in range(COLUMNS - 1):
        ends[i + 1] = ends[i] + totals[i]
        column += ends[i + 1] <= target
    return find_in_column(sums, rows, column, target - ends[column])


def aligned_zeros(shape, dtype):
    """Zeros that start on a cache line. Large ones fill whole huge pages, which numpy asks for from 4 MB up."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    page = 128 if size < 1 << 18 else 1 << 21
    raw = np.zeros(size + 2 * page, np.uint8)
    start = -raw.ctypes.data % page
    return raw[start : start + size].view(dtype).reshape(shape)
