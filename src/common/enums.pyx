"""The core's enums, as Python's."""

include "common/enums.pxd"
