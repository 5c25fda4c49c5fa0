/* `list_bits` of scanner.h, for bitmaps with ten or so bits in a lane. It may write 64 items. */
#include "scan/scanner.h"

#define list_dense_plain(bits, at, list) list_bits(bits, at, list, 8)
#define KERNEL_FILE "terms/places_kernel.h"
#include "common/simd.h"
#define list_dense(bits, at, list) ON_BEST_PATH(list_dense, bits, at, list)
