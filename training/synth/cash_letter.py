"""Generated checks as an X9 cash letter, with the fields that a reader of checks needs and the rest left blank."""

import io
import re
from collections.abc import Iterable, Mapping
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image

from checkreader.segmentation.darkness import darkness

_HEADER = "123456780123456780" + "20260105" * 2  # to, from, the business date and the date of writing
_AS_KEYED = str.maketrans("⑈⑉", "/-", " ")


def write_cash_letter(
    file: BinaryIO, checks: Iterable[tuple[np.ndarray, Mapping[str, str]]], encoding: str = "cp037", back: bytes = b""
) -> None:
    """Writes grey images, each with its `amount` and perhaps its `micr` line. All get the image file `back`."""

    def write(text: str, image: bytes = b"") -> None:
        record = text.ljust(80).encode(encoding) + image
        file.write(len(record).to_bytes(4) + record)

    for text in ("0103T" + _HEADER[:26], "1001" + _HEADER, "2001" + _HEADER):
        write(text)
    count = total = 0
    for image, labels in checks:
        cents, front = int(labels["amount"].replace(".", "")), _bitonal_tiff(image)
        count, total = count + 1, total + cents
        write(f"25{_keyed_micr(labels.get('micr', ''))}{cents:010d}{count:015d}")
        for side, view in enumerate(filter(None, (front, back))):
            write("501".ljust(31) + str(side))
            write("52".ljust(101) + f"{0:04d}{0:05d}{len(view):07d}", view)
    write(f"70{count % 10**4:04d}{total % 10**12:012d}")
    write(f"90{1:06d}{count:08d}{total:014d}")
    write(f"99{1:06d}{(5 if back else 3) * count + 6:08d}{count:08d}{total:016d}")


def _keyed_micr(line: str) -> str:
    parts = re.fullmatch("([^⑆]*)⑆([^⑆]{9})⑆(.*)", line.partition("⑇")[0].translate(_AS_KEYED))
    auxiliary, routing, on_us = (parts[1].replace("/", ""), parts[2], parts[3]) if parts else ("", "0" * 9, "")
    if len(auxiliary) > 15 or len(on_us) > 20:
        auxiliary, on_us = "", ""
    return f"{auxiliary:>15} {routing}{on_us:>20}"


def _bitonal_tiff(image: np.ndarray) -> bytes:
    ink = (255 * darkness(image)).astype(np.uint8)
    file = io.BytesIO()
    paper = ink <= cv2.threshold(ink, 0, 1, cv2.THRESH_OTSU)[0]
    Image.fromarray(paper).save(file, "TIFF", compression="group4", dpi=(200, 200))
    return file.getvalue()
