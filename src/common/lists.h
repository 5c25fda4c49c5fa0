/* Dynamic arrays of any type. A list is a struct of `data`, `size` and `capacity`, which count
   items. memory.pxd describes these macros. */
#ifndef FASTNOISE_LISTS_H
#define FASTNOISE_LISTS_H
#include <Python.h>

#include "common/bits.h"

enum { SLACK = 256 };

/* If memory runs out, this raises MemoryError and leaves the list as it was. */
static void *grow_list(void *data, size_t *capacity, size_t needed, size_t item_size) {
    size_t items = needed > 2 * *capacity ? needed : 2 * *capacity;
    items = items < 256 / item_size ? 256 / item_size : items;
    void *grown = realloc(data, items * item_size + SLACK);
    if (grown) {
        *capacity = items;
        return grown;
    }
    PyGILState_STATE state = PyGILState_Ensure();
    PyErr_NoMemory();
    PyGILState_Release(state);
    return data;
}

#define LIST_FITS(list, extra) ((list)->size + (size_t)(extra) <= (list)->capacity)
#define LIST_RESERVE(list, extra)                                                           \
    (LIKELY(LIST_FITS(list, extra))                                                         \
         ? 0                                                                                \
         : ((list)->data = grow_list((list)->data, &(list)->capacity,                       \
                                     (list)->size + (size_t)(extra), sizeof *(list)->data), \
            LIST_FITS(list, extra) - 1))
#define LIST_PUSH(list, item) \
    (LIST_RESERVE(list, 1) ? -1 : ((list)->data[(list)->size] = (item), (list)->size++, 0))
#define LIST_RELEASE(list) (free((list)->data), (void)memset(list, 0, sizeof *(list)))
#define LIST_MOVE_TO_BYTES(list, bytes)                                                            \
    ((bytes)->data = (uint8_t *)(list)->data, (bytes)->size = (list)->size * sizeof *(list)->data, \
     (bytes)->capacity = (list)->capacity * sizeof *(list)->data,                                  \
     (void)memset(list, 0, sizeof *(list)))
#endif
