"""The PDFium functions that are called for every word or line, without ctypes' slow checks of their arguments.

Nothing converts their arguments, so pass only handles, integers and `ctypes.byref` values.
"""

import ctypes
from typing import Any

import pypdfium2.raw as raw  # type: ignore[import-untyped]


def _unchecked(function: Any, result: Any = None) -> Any:
    return ctypes.PYFUNCTYPE(result or function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)


letter_origin = _unchecked(raw.FPDFText_GetCharOrigin)
letter_matrix = _unchecked(raw.FPDFText_GetMatrix)
letter_size = _unchecked(raw.FPDFText_GetFontSize)
letter_box = _unchecked(raw.FPDFText_GetLooseCharBox)
font_address = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
fill_colour = _unchecked(raw.FPDFPageObj_GetFillColor)
path_segment = _unchecked(raw.FPDFPath_GetPathSegment)
segment_point = _unchecked(raw.FPDFPathSegment_GetPoint)
segment_kind = _unchecked(raw.FPDFPathSegment_GetType)
