"""Exports the core's enums to Python."""

include "common/enums.pxd"
