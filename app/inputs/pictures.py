"""Image files, through Pillow."""

import re
from importlib.util import find_spec
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base

from checkreader.app.inputs.jpeg import loaded_jpeg
from checkreader.app.inputs.pixels import Decoded, grey, with_square_pixels
from checkreader.app.schema.errors import InputError

SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "BMP": rb"BM....\0\0\0\0",
    "GIF": rb"GIF8[79]a",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
}


def picture_format(head: bytes) -> str | None:
    return next((name for name, signature in SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


class Picture:
    """An image file of one page. Any further frames are previews or animation."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._format = file, picture_format(file.read(16))

    def count(self) -> int:
        return 1

    def page(self, number: int) -> Decoded:
        if self._format == "HEIF":
            _register_heif()
        self._file.seek(0)
        try:
            if self._format == "JPEG":
                image, warnings = loaded_jpeg(self._file.read())
            else:
                image, warnings = Image.open(self._file, formats=[self._format] if self._format else ["PPM", "BMP"]), ()
        except UnidentifiedImageError as error:
            if not self._format:
                raise
            message = f"The {self._format} file is cut short or damaged at its start."
            raise InputError("damaged_image", message) from error
        with image:
            pixels, resolution = grey(image), image.info.get("dpi", (1, 1))
            return Decoded(
                with_square_pixels(pixels, resolution, image.getexif().get(Base.Orientation)), None, warnings
            )

    def close(self) -> None:
        """Nothing but the caller's file is open."""


def _register_heif() -> None:
    if not find_spec("pillow_heif"):
        raise InputError("missing_extra", "HEIC needs an extra: pip install 'checkreader[heic]'.")
    from pillow_heif import register_heif_opener

    register_heif_opener()
