# A Buffer as a memoryview, which spares copying it. A class cannot be inline, so this is included.

from cpython.buffer cimport PyBuffer_FillInfo

from common.memory cimport Buffer, release, reserve, swap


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


cdef take_buffer(Buffer* buffer):
    """Return a memoryview of the bytes, and leave the buffer empty."""
    cdef _Bytes taken = _Bytes.__new__(_Bytes)
    swap(&taken.buffer, buffer)
    reserve(&taken.buffer, taken.buffer.data == NULL)
    return memoryview(taken)
