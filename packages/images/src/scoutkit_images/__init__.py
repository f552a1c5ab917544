"""Lists local pictures and turns any of them into something every model's API accepts."""

from typing import TYPE_CHECKING

from scoutkit.lazy import lazy_exports

if TYPE_CHECKING:
    from scoutkit_images.geometry import Region, Size
    from scoutkit_images.reader import ImageReader
    from scoutkit_images.results import (
        Change,
        Comparison,
        ImageInfo,
        ImageText,
        ListedImage,
        Listing,
        Picture,
        Rendition,
        TextLine,
    )

__all__ = [
    "Change",
    "Comparison",
    "ImageInfo",
    "ImageReader",
    "ImageText",
    "ListedImage",
    "Listing",
    "Picture",
    "Region",
    "Rendition",
    "Size",
    "TextLine",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "geometry": ["Region", "Size"],
        "reader": ["ImageReader"],
        "results": [
            "Change",
            "Comparison",
            "ImageInfo",
            "ImageText",
            "ListedImage",
            "Listing",
            "Picture",
            "Rendition",
            "TextLine",
        ],
    },
)
