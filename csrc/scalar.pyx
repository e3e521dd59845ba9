"""The kernels that need only one build. `_native/scalar.pyi` has their signatures."""

include "common/basics.pxi"
include "common/counts.pxi"
include "common/largest.pxi"
include "common/special.pxi"
include "lda/left_out.pxi"
include "lda/regression.pxi"
include "text/tokens.pxi"
include "text/probabilities.pxi"

cdef extern from "common/cpu.h":
    int widest_lanes()


def cpu_lanes():
    return widest_lanes()
