"""A check's sides as banks take them: black and white at 200 dpi, in Group 4."""

import io
import struct

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from checkreader.app.output.pictures import Slip
from checkreader.app.schema.records import Record
from checkreader.segmentation.darkness import darkness

DPI = 200
_GLYPHS_AN_INCH = 8
_LENGTHS = np.linspace(5.6, 9.2, 721)  # of checks, in inches
_PERSONAL, _BUSINESS, _LONGEST_PERSONAL_SHAPE = 6.0, 8.5, 2.3
_PLAIN_PITCH = 2.5  # times the strength of the usual other one
_WIDER_THAN_INK = cv2.getStructuringElement(cv2.MORPH_RECT, (31, 31))
_AROUND_A_STROKE = cv2.getStructuringElement(cv2.MORPH_RECT, (9, 9))
_FAINTEST_INK, _SURE_INK, _SHARE_OF_A_STROKE = 0.14, 0.45, 0.5
_TIMES_THE_PATTERN = 1.7
_DARK_PANEL = 0.45  # of the paper's brightness
_SHORT, _LONG, _RATIONAL = 3, 4, 5


def front_of(slip: Slip, record: Record) -> np.ndarray:
    """Returns where the front has ink."""
    return binarized(slip.cut_out(DPI * length_of(slip, record)))


def back_of(slip: Slip, front: np.ndarray) -> np.ndarray:
    return binarized(slip.cut_out(*front.shape[::-1]))


def length_of(slip: Slip, record: Record) -> float:
    """Returns the check's length in inches. Tags lie and photos have none, but the MICR line has a fixed pitch."""
    (width, height), micr = slip.size, record.fields.micr
    by_shape = _PERSONAL if width / height < _LONGEST_PERSONAL_SHAPE else _BUSINESS
    if not (micr and micr.polygon and record.polygon):
        return by_shape
    scale = np.ptp(slip.corners) / max(np.ptp(record.polygon), 1)
    line = Slip(slip.page, np.array(micr.polygon) * scale).cut_out()
    ink = np.diff(darkness(line).mean(0), prepend=0).clip(max=0)  # E-13B's glyphs are aligned on their right edges
    waves = np.exp(-2j * np.pi * np.outer(_GLYPHS_AN_INCH * _LENGTHS / width, np.arange(len(ink))))
    strengths = np.abs(waves @ (ink - ink.mean()))
    return float(_LENGTHS[strengths.argmax()]) if strengths.max() > _PLAIN_PITCH * np.median(strengths) else by_shape


def binarized(grey: np.ndarray) -> np.ndarray:
    """Returns where there is ink: what is darker than the paper around it, and than that paper's own pattern."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.6)
    if np.mean((grey < 40) | (grey > 215)) > 0.9 and np.mean(grey == 255) > 0.5 and np.mean(grey == 0) > 0.005:
        return grey < 128  # a scanner has done it
    paper = cv2.blur(cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, _WIDER_THAN_INK), (15, 15))
    dark = cv2.divide(cv2.subtract(paper, smooth), np.maximum(paper, 1), dtype=cv2.CV_32F)
    strokes = cv2.dilate(dark, _AROUND_A_STROKE)
    # With its gaps closed a pattern covers all the paper. Ink does not, so the median of a wide patch is its depth.
    closed = cv2.erode(strokes, _AROUND_A_STROKE)
    pattern = cv2.medianBlur((255 * closed.clip(0, 1)).astype(np.uint8), 101) / np.float32(255)
    least = (_TIMES_THE_PATTERN * pattern).clip(_FAINTEST_INK, _SURE_INK)
    ink = (strokes > least) & (dark > np.maximum(_SHARE_OF_A_STROKE * strokes, 0.6 * least))
    return ink | (smooth < _DARK_PANEL * np.minimum(np.median(paper), np.maximum(paper, 0.5 * np.median(paper)) * 1.5))


def group_4(ink: np.ndarray) -> bytes:
    """Returns a little-endian TIFF of one strip with white as zero, and only the tags that banks ask for."""
    height, width = ink.shape
    # Pillow would invert such a picture pixel by pixel in Python, so only its coder is used.
    Image.fromarray(ink).save(coded := io.BytesIO(), "TIFF", compression="group4", strip_size=ink.size)
    found = TiffImageFile(io.BytesIO(coded.getvalue())).tag_v2
    (start,), (length,) = found[Base.StripOffsets], found[Base.StripByteCounts]
    resolution = struct.pack("<II", DPI, 1)
    after_header = 8
    tags = [
        (Base.NewSubfileType, _LONG, 0),
        (Base.ImageWidth, _LONG, width),
        (Base.ImageLength, _LONG, height),
        (Base.BitsPerSample, _SHORT, 1),
        (Base.Compression, _SHORT, 4),
        (Base.PhotometricInterpretation, _SHORT, 0),
        (Base.FillOrder, _SHORT, 1),
        (Base.StripOffsets, _LONG, after_header + 2 * len(resolution)),
        (Base.Orientation, _SHORT, 1),
        (Base.SamplesPerPixel, _SHORT, 1),
        (Base.RowsPerStrip, _LONG, height),
        (Base.StripByteCounts, _LONG, length),
        (Base.XResolution, _RATIONAL, after_header),
        (Base.YResolution, _RATIONAL, after_header + len(resolution)),
        (Base.ResolutionUnit, _SHORT, 2),
    ]
    data = 2 * resolution + coded.getvalue()[start : start + length] + bytes(length % 2)
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", *tag[:2], 1, tag[2]) for tag in tags)
    return b"II*\0" + struct.pack("<I", after_header + len(data)) + data + directory + bytes(4)
