"""NumPy arrays as the library takes them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from beamcam._library import SettingError, ffi
from beamcam._notices import warn_caller

# Those that the library reads as they lie in memory.
TYPE_CODES = {
    code: ffi.new("char[]", code.encode())
    for code in [
        "|u1",
        *(end + kind for end in "<>" for kind in ("i2", "i4", "f4", "f8", "c8", "c16")),
    ]
}
POINTER, NUMBERS, NUMBERS_SIZE = (
    ffi.typeof("void *"),
    ffi.typeof("bc_numbers *"),
    ffi.sizeof("bc_numbers"),
)
MAX_AXES = len(ffi.new(NUMBERS).sizes)


def to_array(values: Any, name: str, kinds: str = "biuf") -> NDArray[Any]:
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise SettingError(f"{name} has masked values; fill them, or leave them out")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise SettingError(f"{name} is no array of numbers: {error}") from None
    if array.dtype.kind not in kinds or array.ndim > MAX_AXES:
        wanted = "numbers" if "c" in kinds else "real numbers"
        raise SettingError(
            f"{name} has the type {array.dtype} and the shape {array.shape}; "
            f"give an array of {wanted}"
        )
    if array.dtype.str in TYPE_CODES:
        return array
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def to_samples(values: Any, name: str) -> NDArray[Any]:
    array = to_array(values, name)
    given = np.asarray(values).dtype if array.dtype == np.float64 else array.dtype
    if given.kind != "f" and given != array.dtype:
        warn_caller(
            f"{name} has the type {given}, whose full scale is not known, so its values count as "
            "they stand; give floats, or int16 or int32 to have them scaled as in a WAV",
            UserWarning,
        )
    return array


def describe(array: NDArray[Any]) -> Any:
    """A bc_numbers, which is valid while the array lives."""
    address = ffi.cast(POINTER, array.ctypes.data)
    fields = (
        NUMBERS_SIZE,
        address,
        TYPE_CODES[array.dtype.str],
        array.ndim,
        array.shape,
        array.strides,
    )
    return ffi.new(NUMBERS, fields)


def check_rate(samples: object, rate_hz: float) -> None:
    """Those from `simulate` and `listen` know their own."""
    own_rate_hz = getattr(samples, "rate_hz", None)
    if own_rate_hz not in (None, rate_hz):
        raise SettingError(
            f"these samples were made at {own_rate_hz:g} Hz, and rate is {rate_hz:g}; "
            f"give rate={own_rate_hz:g}"
        )
