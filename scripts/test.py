"""Runs the tests from a fresh clone: all of them in parallel, or with --quick the fast ones. Arguments go to pytest."""

import os
import sys

from _launcher import CHECKOUT, run_module

PARALLEL = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", "--no-loadscope-reorder"]

os.chdir(CHECKOUT)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of the tests' many processes would compile the source again
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # idle threads spin, on cores that other workers need
    os.environ.setdefault(name, "1")
arguments = sys.argv[1:]
run_module("pytest", arguments if set(arguments) - {"--quick"} else [*PARALLEL, *arguments], development=True)
