"""Build the kernels. The vector ones are compiled once for each instruction set."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Without -ffp-contract=off a compiler may fuse a multiply and an add, and builds would differ.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math"]
# The sampler is specialised by inlining functions with constant arguments, so `inline` must be no mere hint.
FLAGS += ["-DCYTHON_INLINE=inline __attribute__((always_inline))"]
AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt", "-mprfchw"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl"]

builds = {"scalar": [], "portable": []}
target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()  # on macOS, ARCHFLAGS overrides the machine
if target.endswith("x86_64") and "arm64" not in target:
    builds |= {"avx2": AVX2, "avx512": AVX512}

extensions = [
    Extension(
        f"lda_cli._native.{name}",
        [f"csrc/{name}.pyx"],
        include_dirs=["csrc"],
        depends=sorted(map(str, Path("csrc").rglob("*.h"))),
        extra_compile_args=FLAGS + flags + os.environ.get("LDA_CFLAGS", "").split(),
    )
    for name, flags in builds.items()
]
directives = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
}
setup(
    ext_modules=cythonize(extensions, build_dir="build", compiler_directives=directives),
    options={"build_ext": {"parallel": min(4, os.cpu_count() or 1)}},
)
