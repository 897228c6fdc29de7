"""The types of cells, as NumPy has them."""

from typing import Any

import numpy as np

from ._native import Error

DType = np.dtype[Any]

#: NumPy has no such number, so this holds its bits.
bfloat16: DType = np.dtype([("bfloat16", np.uint16)])

# In the order of VccElement, which ends with a struct.
_NUMBERS: dict[str, DType] = {
    "bool": np.dtype(np.bool_),
    **{f"{kind}{bits}": np.dtype(f"{kind}{bits // 8}") for kind in "iu" for bits in (8, 16, 32, 64)},
    "f16": np.dtype(np.float16),
    "bf16": bfloat16,
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
    "c64": np.dtype(np.complex64),
    "c128": np.dtype(np.complex128),
}
_ELEMENTS = list(_NUMBERS.values())


def element_of(dtype: DType) -> int:
    if dtype in _ELEMENTS:
        return _ELEMENTS.index(dtype)
    if dtype.kind != "V" or dtype.hasobject or dtype.subdtype:
        cause = "no kernel can take it" if dtype.isnative else "its byte order is not this machine's"
        raise Error(f"a tensor cannot hold {dtype}: {cause}")
    return len(_ELEMENTS)


def number_type(element: int) -> DType | None:
    return _ELEMENTS[element] if element < len(_ELEMENTS) else None


def _member_type(layout: Any) -> DType:
    if isinstance(layout, str):
        return _NUMBERS[layout]
    if "element" in layout:
        item = _member_type(layout["element"])
        return np.dtype((item.base, (layout["size"] // item.itemsize, *item.shape)))
    if not layout["members"]:
        return np.dtype((np.void, layout["size"]))
    # A member that hides one of a base class keeps the name.
    names: list[str] = []
    for name, _, _ in reversed(layout["members"]):
        while name in names:
            name += "_"
        names.insert(0, name)
    formats = [_member_type(member) for _, _, member in layout["members"]]
    offsets = [offset for _, offset, _ in layout["members"]]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": layout["size"]})


def dtype_of(layout: Any) -> DType:
    """From a record's layout, as docs/edf.md gives it."""
    dtype = _member_type(layout)
    # NumPy would make the items of an array into axes.
    return np.dtype([("values", dtype)]) if dtype.subdtype else dtype
