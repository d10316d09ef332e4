import io
import os
import struct
import zlib

import numpy as np
import pypdf
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw
from pypdf.generic import DecodedStreamObject
from ways import saved, with_exif_turn

from checkreader.app.inputs import items, pictures
from checkreader.app.schema.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Image size")  # pytest resets our filters


def page(number=1, size=(640, 280)):
    """Its bar is as long as its number says, and lies at the top left."""
    image = Image.new("L", size, 255)
    ImageDraw.Draw(image).rectangle((40, 40, 39 + 10 * number, 49), 0)
    return image


def number_on(item):
    if isinstance(item.content, InputError):
        return item.content.code
    assert item.content[-60:].min() > 200
    return round(np.count_nonzero(item.content[45] < 128) / 10)


def numbers(source):
    return [number_on(item) for item in items(source)]


def document(kind, count, mode="L", **options):
    first, *others = (page(number).convert(mode) for number in range(1, count + 1))
    return saved(first, kind, save_all=True, append_images=others, **options)


def written(pdf):
    file = io.BytesIO()
    pdf.write(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("TIFF", "1", {"compression": "group4"}),
        ("TIFF", "1", {"compression": "group4", "tiffinfo": {262: 0}}),
        ("TIFF", "RGB", {"compression": "jpeg"}),
        ("PDF", "1", {"resolution": 200}),
        ("PDF", "RGB", {"resolution": 200}),
        ("PDF", "CMYK", {"resolution": 300}),
    ],
)
@pytest.mark.slow
def test_every_page_comes_in_its_order(kind, mode, options):
    file = document(kind, 45, mode, **options)
    assert [(item.source.page, number_on(item)) for item in items(file)] == [(n, n) for n in range(1, 46)]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF"])
def test_exif_rotation_is_applied_once(kind):
    (item,) = items(with_exif_turn(page(7).convert("RGB"), kind))
    assert (item.content.shape, number_on(item)) == ((280, 640), 7)


def test_every_mode_gives_dark_ink_on_light_paper():
    grey = np.asarray(page(5))
    files = [
        saved(page(5).convert("P"), "PNG"),
        saved(page(5).convert("CMYK"), "JPEG"),
        saved(Image.fromarray(np.dstack([0 * grey, 255 - grey])), "PNG"),  # black ink on a clear ground
        *(saved(Image.fromarray(grey.astype(np.uint16) * top), "TIFF") for top in (16, 257)),
        saved(Image.fromarray(grey < 128), "TIFF", compression="group4"),  # its polarity tag lies
    ]
    assert [numbers(file) for file in files] == [[5]] * len(files)


def test_paper_on_a_black_scanner_lid_is_no_negative():
    lid = Image.new("L", (1700, 2200), 0)
    lid.paste(page(5), (100, 100))
    (item,) = items(saved(lid.convert("1"), "TIFF", compression="group4"))
    assert np.array_equal(item.content, lid)


def test_a_hidden_text_layer_changes_nothing():
    plain = document("PDF", 1, resolution=200)
    pdf = pypdf.PdfWriter(io.BytesIO(plain))
    layer = DecodedStreamObject()
    layer.set_data(pdf.pages[0].get_contents().get_data() + b" BT 3 Tr /F1 20 Tf 20 20 Td ($999.00) Tj ET")
    pdf.pages[0].replace_contents(layer)
    assert "999.00" in pdfium.PdfDocument(written(pdf))[0].get_textpage().get_text_range()
    assert np.array_equal(next(items(written(pdf))).content, next(items(plain)).content)


def test_a_pdfs_attached_files_are_named_in_a_warning():
    pdf = pypdf.PdfWriter(io.BytesIO(document("PDF", 2, resolution=200)))
    for number in range(12):
        pdf.add_attachment(f"scan {number:02}.pdf", b"%PDF-")
    text, name, table = pypdf.generic.TextStringObject, pypdf.generic.NameObject, pypdf.generic.DictionaryObject
    file = table({name("/Type"): name("/Filespec"), name("/F"): text("pinned.tif")})
    pdf.add_annotation(1, {"/Type": "/Annot", "/Subtype": "/FileAttachment", "/Rect": [0, 0, 1, 1]})[name("/FS")] = file
    (first,), (second,) = (item.source.warnings for item in items(written(pdf)))
    assert "'scan 00.pdf'" in first and "and 2 more" in first and "'pinned.tif'" in second


def test_a_pdf_page_is_turned_as_a_viewer_turns_it():
    pdf = pypdf.PdfWriter(io.BytesIO(saved(page(4).rotate(90, expand=True), "PDF", resolution=200)))
    pdf.pages[0].rotate(90)
    assert numbers(written(pdf)) == [4]


@pytest.mark.parametrize(("password", "outcome"), [("secret", "encrypted_pdf"), ("", 1)])
def test_only_a_pdf_that_needs_a_password_is_refused(password, outcome):
    pdf = pypdf.PdfWriter(io.BytesIO(document("PDF", 1, resolution=200)))
    pdf.encrypt(password, "owner")
    assert numbers(written(pdf)) == [outcome]


@pytest.mark.parametrize(
    ("kind", "options", "code"),
    [("PDF", {"resolution": 200}, "damaged_pdf"), ("TIFF", {"compression": "jpeg"}, "damaged_image")],
)
def test_a_damaged_page_costs_only_itself(kind, options, code):
    file = document(kind, 3, **options)
    frames = [at for at in range(len(file)) if file.startswith(b"\xff\xc0\x00\x0b", at)]
    second = frames[len(frames) // 3]
    assert numbers(file[:second] + bytes(200) + file[second + 200 :]) == [1, code, 3]


@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
@pytest.mark.parametrize("share", [0.4, 0.5, 0.6])
def test_a_tiff_that_is_cut_short_says_so(compression, share):
    file = document("TIFF", 3, compression=compression)
    assert numbers(file[: int(share * len(file))])[:2] == [1, "damaged_image"]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "HEIF", "PDF"])
@pytest.mark.parametrize("share", [0.1, 0.7])
def test_a_file_that_is_cut_short_fails(kind, share):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8))
    file = saved(noise, kind)
    assert numbers(file[: int(share * len(file))]) == ["damaged_pdf" if kind == "PDF" else "damaged_image"]


def test_what_claims_too_many_pixels_is_refused_from_its_header():
    header = b"IHDR" + struct.pack(">IIBBBBB", 12000, 11000, 8, 0, 0, 0, 0)
    small = saved(Image.new("L", (1, 1)), "PNG")
    png = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    poster, holder = pypdf.PdfWriter(), pypdf.PdfWriter(io.BytesIO(document("PDF", 1)))
    poster.add_blank_page(14400, 14400)
    (image,) = holder.pages[0]["/Resources"]["/XObject"].values()
    for side in ("/Width", "/Height"):
        image.get_object()[pypdf.generic.NameObject(side)] = pypdf.generic.NumberObject(12000)
    assert [numbers(file) for file in (png, written(poster), written(holder))] == [["too_large"]] * 3


def test_heic_without_its_extra_names_the_remedy(monkeypatch):
    monkeypatch.setattr(pictures, "find_spec", lambda _: None)
    (item,) = items(saved(page(), "HEIF"))
    assert item.content.code == "missing_extra" and "checkreader[heic]" in item.content.message


def test_a_folder_as_it_really_is(tmp_path):
    scans = ["A.JPEG", "chèque 支票.png", "no extension", "scan.txt", "sub/b.pdf", os.fsdecode(b"z\xe9.png")]
    (tmp_path / "sub").mkdir()
    for number, name in enumerate(scans, 1):
        (tmp_path / name).write_bytes(saved(page(number), "PNG"))
    for name, content in {"empty.png": b"", "letter.doc": b"Dear", "notes.txt": b"x", ".hidden": b"x"}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "gone.png").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert numbers(tmp_path) == [1, 2, "empty_file", "not_found", "unsupported_format", 3, "unreadable_file", 4, 5, 6]
    assert all(item.source.model_dump_json() for item in items(tmp_path))


def noisy(number):
    """Its grain makes every row cost bytes."""
    grain = np.random.default_rng(0).integers(0, 30, (280, 640), np.uint8)
    return Image.fromarray(np.maximum(np.asarray(page(number)), 30) - grain)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_may_lack_its_last_bytes_and_no_more(mode, progressive):
    file = saved(noisy(3).convert(mode), "JPEG", quality=90, progressive=progressive)
    whole, cut = next(items(file)), next(items(file[:-40]))
    assert (whole.source.warnings, len(cut.source.warnings)) == ([], 1) and "last bytes" in cut.source.warnings[0]
    assert np.array_equal(cut.content[:250], whole.content[:250])
    assert numbers(file[: len(file) // 4]) == ["damaged_image"]


def test_so_may_one_in_a_pdf():
    pdf = pypdf.PdfWriter(io.BytesIO(saved(noisy(3), "PDF", resolution=200)))
    (image,) = pdf.pages[0]["/Resources"]["/XObject"].values()
    image.get_object()._data = image.get_object()._data[:-40]
    (item,) = items(written(pdf))
    assert np.count_nonzero(item.content[45] < 128) == 30 and "last bytes" in item.source.warnings[0]


def test_pdfium_says_nothing(caplog):
    assert numbers(document("PDF", 1, "1", resolution=200)) == [1] and not caplog.records


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG"])
def test_unequal_resolution_is_corrected(kind):
    fax = page(7).resize((640, 140))
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = saved(fax.transpose(Image.Transpose.ROTATE_90), kind, dpi=(100, 200), exif=exif.tobytes())
    for file in (saved(fax, kind, dpi=(200, 100)), turned, saved(page(7), kind, dpi=(200, 1))):
        (item,) = items(file)
        assert (item.content.shape, number_on(item)) == ((280, 640), 7)
