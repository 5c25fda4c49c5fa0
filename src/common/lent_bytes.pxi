# A zero-copy memoryview of a Buffer. This is an include file, as a cdef class cannot be inline.

from cpython.buffer cimport PyBuffer_FillInfo

from common.memory cimport Buffer, LongNumbers, Numbers, Offsets, move_to_bytes, release, reserve


cdef class _Bytes:
    cdef Buffer buffer

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.buffer.data, self.buffer.size, True, flags)

    def __dealloc__(self):
        release(&self.buffer)


cdef _Bytes new_bytes(size_t capacity):
    cdef _Bytes result = _Bytes.__new__(_Bytes)
    reserve(&result.buffer, capacity + 1)
    return result


cdef fused Lent:
    Buffer
    Numbers
    LongNumbers
    Offsets


cdef take_buffer(Lent* items):
    """Return a memoryview of a list's bytes, and leave the list empty."""
    cdef _Bytes taken = _Bytes.__new__(_Bytes)
    move_to_bytes(items, &taken.buffer)
    reserve(&taken.buffer, taken.buffer.data == NULL)
    return memoryview(taken)
