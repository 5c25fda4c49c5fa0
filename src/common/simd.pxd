cdef extern from "common/simd.h" nogil:
    int choose_path(int wanted)  # every module that has kernels calls it at import
