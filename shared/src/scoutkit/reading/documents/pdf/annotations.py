"""What lies over a page and is not in its text: the values of form fields, typed notes and links."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as raw  # type: ignore[import-untyped]

from scoutkit.reading.documents.pdf.words import Word

_MAX_ANNOTATIONS = 2000
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def read_annotations(document: Any, page: Any, words: list[Word]) -> tuple[list[Word], dict[str, str]]:
    """The values as words, each on the baseline of the text beside it; and the label of each web address."""
    values, links, box = [], {}, raw.FS_RECTF()
    for number in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFAnnot_GetRect(annotation, box)
        bottom, top = sorted((box.bottom, box.top))
        if kind == raw.FPDF_ANNOT_LINK:
            if address := _address(document, annotation):
                under = (w.text for w in words if bottom <= w.y <= top and w.left < box.right and box.left < w.right)
                links[address] = " ".join(under)
        elif not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN and (value := _value(document, annotation, kind)):
            beside = min(
                (w for w in words if bottom - 2 <= w.y <= top), key=lambda w: abs(w.right - box.left), default=None
            )
            y, size = (beside.y, beside.size) if beside else (max(bottom + 2, top - 12), 10)
            values.append(
                Word(" ".join(value.split()), box.left, min(box.right, box.left + len(value) * size / 2), y, size)
            )
        raw.FPDFPage_CloseAnnot(annotation)
    return values, links


def _value(document: Any, annotation: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _wide_text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents").strip()
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not document.formenv:  # The file has fields but no form.
        return _wide_text(raw.FPDFAnnot_GetStringValue, annotation, b"V").strip()
    if raw.FPDFAnnot_GetFormFieldType(document.formenv, annotation) in _BOXES:
        return "[x]" if raw.FPDFAnnot_IsChecked(document.formenv, annotation) else "[ ]"
    options = range(max(0, raw.FPDFAnnot_GetOptionCount(document.formenv, annotation)))
    chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(document.formenv, annotation, at)]
    labels = ", ".join(_wide_text(raw.FPDFAnnot_GetOptionLabel, document.formenv, annotation, at) for at in chosen)
    return labels or _wide_text(raw.FPDFAnnot_GetFormFieldValue, document.formenv, annotation).strip()


def _wide_text(call: Callable[..., int], *arguments: Any) -> str:
    size = call(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size + 2)
    call(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[: max(0, size - 2)].decode("utf-16-le", "replace")


def _address(document: Any, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    buffer = ctypes.create_string_buffer(2000)
    raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    return buffer.value.decode(errors="replace")
