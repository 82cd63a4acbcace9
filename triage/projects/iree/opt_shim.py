"""`python opt_shim.py LIBRARY ARGUMENT...` is iree-opt, for wheels that have only its code."""

import ctypes
import os
import sys

if __name__ == "__main__":
    arguments = [b"iree-opt", *map(os.fsencode, sys.argv[2:])]
    argv = (ctypes.c_char_p * (len(arguments) + 1))(*arguments, None)
    sys.exit(ctypes.CDLL(sys.argv[1]).ireeOptRunMain(len(arguments), argv))
