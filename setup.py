"""Builds each X.pyx under src/ into fastnoise._core.X. All else is declared in pyproject.toml.

FASTNOISE_BUILD chooses the mode: release (the default), checked (bounds checks), plain (no
vector code) or sanitized (checked, with AddressSanitizer and UBSan).
"""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

MODE = os.environ.get("FASTNOISE_BUILD") or "release"
MACROS = {
    "release": [],
    "checked": ["FASTNOISE_CHECKED"],
    "plain": ["FASTNOISE_PLAIN"],
    "sanitized": ["FASTNOISE_CHECKED"],
}
if MODE not in MACROS:
    sys.exit(f"FASTNOISE_BUILD must be one of {', '.join(MACROS)}, not {MODE!r}.")

CHECKED = "FASTNOISE_CHECKED" in MACROS[MODE]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] * (MODE == "sanitized")
if sys.platform == "win32":
    FLAGS = ["/O2", "/utf-8"]
else:  # a user's CFLAGS would drop -O3
    FLAGS = ["-O1" if CHECKED else "-O3", "-Werror=implicit-function-declaration", *SANITIZERS]
    FLAGS += [] if CHECKED else ["-g0"]
    FLAGS += ["-Wno-sign-compare", "-Wno-unused"]  # Cython's temporaries
BUILD = f"build/{MODE}"  # in a shared folder, one mode would keep another's binaries

extensions = [
    Extension(
        f"fastnoise._core.{source.stem}",
        [source.as_posix()],
        include_dirs=["src"],
        depends=[header.as_posix() for header in sorted(Path("src").rglob("*.h"))],
        define_macros=[("Py_LIMITED_API", "0x030B0000"), *((name, "1") for name in MACROS[MODE])],
        extra_compile_args=FLAGS,
        extra_link_args=SANITIZERS,
        py_limited_api=True,
    )
    for source in sorted(Path("src").rglob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir=BUILD,
        include_path=["src"],
        compiler_directives={
            "language_level": 3,
            "auto_pickle": False,
            "autotestdict": False,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "cdivision": True,
            "wraparound": False,
        },
    ),
    options={
        "build": {"build_base": BUILD},
        "build_ext": {"parallel": os.cpu_count()},
        "bdist_wheel": {"py_limited_api": "cp311"},
    },
)
