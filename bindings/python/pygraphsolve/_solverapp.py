"""The command `solverapp`."""

import os
import signal
import sys
from importlib.metadata import distribution


def main() -> None:
    program = str(distribution("pygraphsolve").locate_file("pygraphsolve/bin/solverapp"))
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["solverapp", *sys.argv[1:]])
