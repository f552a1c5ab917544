"""What lies over a page and is not in its text: the values of form fields, reviewers' notes and strikes, and links."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as raw  # type: ignore[import-untyped]

from scoutkit.reading.documents.pdf.drawing import Box, Rule
from scoutkit.reading.documents.pdf.words import Word

_MAX_ANNOTATIONS = 2000
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_ON_TEXT = (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Annotations:
    def __init__(self, document: Any, page: Any, words: list[Word]) -> None:
        self.values: list[Word] = []  # each on the baseline of the text beside it
        self.links: dict[str, str] = {}
        self.notes: list[str] = []
        self.strikes: list[Rule] = []
        for number in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_ANNOTATIONS)):
            annotation = raw.FPDFPage_GetAnnot(page, number)
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                self._read(document, annotation, words)
            raw.FPDFPage_CloseAnnot(annotation)

    def _read(self, document: Any, annotation: Any, words: list[Word]) -> None:
        kind, boxes = raw.FPDFAnnot_GetSubtype(annotation), _boxes(annotation)
        box = boxes[0]
        if kind == raw.FPDF_ANNOT_LINK:
            if address := _address(document, annotation):
                self.links[address] = _words_under(boxes, words)
        elif value := _value(document, annotation, kind):
            level = (word for word in words if box.bottom - 2 <= word.y <= box.top)
            beside = min(level, key=lambda word: abs(word.right - box.left), default=None)
            y, size = (beside.y, beside.size) if beside else (max(box.bottom + 2, box.top - 12), 10)
            right = min(box.right, box.left + len(value) * size / 2)
            self.values.append(Word(" ".join(value.split()), box.left, right, y, size))
        elif kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_POPUP) and (note := _entry(annotation, b"Contents")):
            author, about = _entry(annotation, b"T"), _words_under(boxes, words) if kind in _ON_TEXT else ""
            self.notes.append(
                "Note" + f" by {author}" * bool(author) + f' on "{about[:100]}"' * bool(about) + f": {note}"
            )
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            self.strikes += [Rule((box.bottom + box.top) / 2, box.left, box.right) for box in boxes]


def _boxes(annotation: Any) -> list[Box]:
    """One for each line that it marks, or else its whole area."""
    boxes, quad, whole = [], raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    for at in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), _MAX_ANNOTATIONS)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
        boxes.append(Box.around([(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)]))
    raw.FPDFAnnot_GetRect(annotation, whole)
    return boxes or [Box.around([(whole.left, whole.bottom), (whole.right, whole.top)])]


def _words_under(boxes: list[Box], words: list[Word]) -> str:
    return " ".join(
        w.text
        for left, bottom, right, top in boxes
        for w in words
        if bottom <= w.y <= top and w.left < right and left < w.right
    )


def _entry(annotation: Any, key: bytes) -> str:
    return _wide_text(raw.FPDFAnnot_GetStringValue, annotation, key).strip()


def _value(document: Any, annotation: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _entry(annotation, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not document.formenv:  # The file has fields but no form.
        return _entry(annotation, b"V")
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
