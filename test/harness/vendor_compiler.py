"""Stands in for aoc and v++: builds the kernels with this machine's OpenCL driver and saves its binary.

It is run as a script, whose name the caller passes first.
"""

import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_ulong, c_void_p
from pathlib import Path

ALL_DEVICES, BINARY_SIZES, BINARIES = 0xFFFFFFFF, 0x1165, 0x1166


def _binary(source):
    cl = ctypes.CDLL("libOpenCL.so.1")
    cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = c_void_p
    platform, device, size = c_void_p(), c_void_p(), c_size_t()
    cl.clGetPlatformIDs(1, byref(platform), None)
    cl.clGetDeviceIDs(platform, c_ulong(ALL_DEVICES), 1, byref(device), None)
    context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, POINTER(c_int)()))
    program = c_void_p(cl.clCreateProgramWithSource(context, 1, byref(c_char_p(source)), None, None))
    if cl.clBuildProgram(program, 1, byref(device), b"-w", None, None) != 0:
        sys.exit("the kernels do not build")
    cl.clGetProgramInfo(program, BINARY_SIZES, c_size_t(8), byref(size), None)
    binary = ctypes.create_string_buffer(size.value)
    cl.clGetProgramInfo(program, BINARIES, c_size_t(8), byref(c_void_p(ctypes.addressof(binary))), None)
    return binary.raw


def main(name, *words):
    output = Path(words[words.index("-o") + 1])
    if name == "aoc":
        output.write_bytes(_binary(next(Path(word) for word in words if word.endswith(".cl")).read_bytes()))
    elif "-c" in words:
        output.write_text(f"{words[words.index('-k') + 1]} for {words[words.index('--platform') + 1]}\n")
    else:
        output.write_text("".join(Path(word).read_text() for word in words if word.endswith(".xo")))


if __name__ == "__main__":
    main(*sys.argv[1:])
