"""Opens a picture file without decoding it, and words its failures."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from PIL import Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from sensors.errors import UnreadableFileError

MAX_JPEG_MEGAPIXELS = 250  # a JPEG is shrunk while it is decoded
MAX_OTHER_MEGAPIXELS = 110

# What Pillow and libheif raise for damaged files.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error)

# Pillow warns of each odd EXIF tag, without naming the file.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Failures to decode inside the block become `UnreadableFileError` too."""
    try:
        with path.open("rb") as file:
            image = _by_content(path, file)
            limit = MAX_JPEG_MEGAPIXELS if image.format == "JPEG" else MAX_OTHER_MEGAPIXELS
            if image.width * image.height > limit * 1e6:
                raise UnreadableFileError(
                    path,
                    f"{image.width} x {image.height} pixels is over the limit of {limit} "
                    "megapixels; save a smaller copy",
                )
            yield image
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or (
            f"the picture is damaged or cut short ({str(error).strip()}); copy it again"
        )
        raise UnreadableFileError(path, reason) from error


def header_tags(
    image: Image.Image, *wanted: int, directory: int | None = None
) -> dict[int, object]:
    """Those of the wanted EXIF tags that are there. Damaged EXIF counts as none."""
    if not image.info.get("exif"):
        return {}
    try:
        exif = Image.Image.getexif(image)  # the PNG override decodes the whole picture
        if directory is None:
            return {tag: exif[tag] for tag in wanted if tag in exif}
        # `get_ifd` would decode every tag, which doubles the time to scan a folder.
        tiff = io.BytesIO(image.info["exif"].removeprefix(b"Exif\0\0"))
        tags = TiffImagePlugin.ImageFileDirectory_v2(tiff.read(8), group=directory)
        tiff.seek(exif[directory])
        tags.load(tiff)
        found = {tag: tags[tag] for tag in wanted if tag in tags}
        return {
            tag: v[0] if isinstance(v, tuple) and len(v) == 1 else v for tag, v in found.items()
        }
    except (*_DAMAGE, KeyError, TypeError, OverflowError):
        return {}


def _by_content(path: Path, file: BinaryIO) -> Image.Image:
    # Not `Image.open`: its process-wide pixel limit is below what phones take.
    start = file.read(12)
    file.seek(0)
    if start.startswith(b"\xff\xd8"):
        return JpegImagePlugin.JpegImageFile(file)
    if start.startswith(b"\x89PNG"):
        return PngImagePlugin.PngImageFile(file)
    if start[8:] == b"WEBP":
        from PIL.WebPImagePlugin import WebPImageFile

        return WebPImageFile(file)
    if start[4:8] == b"ftyp":
        from pillow_heif import HeifImageFile

        return HeifImageFile(file)  # type: ignore[no-untyped-call]
    raise UnreadableFileError(
        path, "not a JPEG, PNG, HEIC or WebP picture" if start else "the file is empty"
    )
