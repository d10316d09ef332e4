import numpy as np
import pytest
import torch
from frozen_inputs import frozen
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont
from ways import saved

from checkreader import CheckReaderError, Reader
from checkreader.app import pipeline
from checkreader.training.data.datasets import Dataset
from checkreader.training.synth.checks import draw_check, draw_other_page
from checkreader.training.synth.figure_crops import digits_field
from checkreader.training.synth.figures import CENTS_FORMS
from checkreader.training.synth.rng import Rng


def test_the_examples_are_read_right(reader, examples):
    labels = {str(example.path): example.values["amount"] for example in Dataset([examples])}
    assert {record.source.path: record.amount.value for record in reader.read(examples)} == labels


def test_a_path_bytes_and_images_give_the_same_record(reader, check):
    path, amount = check
    (record,) = reader.read(path)
    assert (record.status, record.amount.value, record.reasons, record.error) == ("accepted", amount, [], None)
    for source in (str(path), path.read_bytes(), Image.open(path), np.asarray(Image.open(path).convert("RGB"))):
        assert [each.fields for each in reader.read(source)] == [record.fields]


def test_a_record_does_not_depend_on_its_batch(reader, examples):
    together = reader.read(examples)
    assert [reader.read(record.source.path)[0] for record in reversed(together)] == together[::-1]


@pytest.mark.slow
def test_fresh_checks_are_mostly_read_and_outlined(reader, library):
    right = 0
    samples = [draw_check(library, Rng("fresh", seed)) for seed in range(30)]
    for sample in samples:
        field = reader.read(sample.image)[0].fields.courtesy_amount
        if field.value == sample.labels.get("courtesy_amount"):
            right += 1
            if field.value:
                assert np.abs(np.mean(field.polygon, 0) - sample.regions["courtesy_amount"].mean(0)).max() < 60
    assert right >= 24


@pytest.mark.parametrize("form", CENTS_FORMS)
@pytest.mark.slow
def test_cents_in_every_form(reader, form):
    crops = frozen(f"cents-{form}")
    assert sum(reader.read(crop, field="courtesy_amount")[0].amount.value == value for crop, value in crops) >= 15


def test_digits_are_read_into_their_own_field(reader, library):
    samples = [digits_field(library, Rng(seed)) for seed in range(20)]
    records = [reader.read(sample.image, field="digits")[0] for sample in samples]
    assert sum(record.fields.digits.value == each.value for record, each in zip(records, samples, strict=True)) >= 16
    assert all(record.amount.value is None and list(record.model_dump()["fields"]) == ["digits"] for record in records)


@pytest.mark.parametrize("margin", [0, 90])
@pytest.mark.parametrize("boxed", [False, True])
def test_the_margins_of_a_crop_do_not_matter(reader, margin, boxed):
    crop = Image.new("L", (260 + 2 * margin, 60 + 2 * margin), 245)
    pen = ImageDraw.Draw(crop)
    pen.text((crop.width / 2, crop.height / 2), "1,274.56", 20, ImageFont.load_default(44), anchor="mm")
    if boxed:
        pen.rectangle((1, 1, crop.width - 2, crop.height - 2), outline=20, width=3)
    assert reader.read(crop, field="courtesy_amount")[0].amount.value == "1274.56"


def test_a_crop_keeps_its_raised_cents(reader):
    crop = Image.new("L", (150, 72), 245)
    pen = ImageDraw.Draw(crop)
    pen.text((10, 66), "11", 20, ImageFont.load_default(60), anchor="ls")
    pen.text((88, 34), "50", 20, ImageFont.load_default(36), anchor="ls")
    assert reader.read(crop, field="courtesy_amount")[0].amount.value == "11.50"


@pytest.mark.slow
def test_the_amounts_on_stubs_are_passed_over(reader, library):
    pages = [draw_check(library, Rng("stubs", seed), style="business", with_stubs=True) for seed in range(10)]
    pairs = [(page.labels["amount"], reader.read(page.image)[0].amount) for page in pages]
    assert sum(amount.value == label for label, amount in pairs) >= 8
    assert all(amount.value == label for label, amount in pairs if amount.accepted)


def test_a_blank_page_in_a_tiff_has_a_record_too(reader, check):
    image = Image.open(check[0])
    file = saved(image, "TIFF", save_all=True, append_images=[Image.new("L", image.size, 255), image])
    records = reader.read(file)
    assert [(each.source.page, each.amount.value) for each in records] == [(1, check[1]), (2, None), (3, check[1])]


@pytest.mark.parametrize("style", ["fixed", "composed"])
@pytest.mark.slow
def test_blank_checks_have_no_amount(reader, library, style):
    for seed in range(12):
        (record,) = reader.read(draw_check(library, Rng("blank", seed), style=style, blank=True).image)
        assert (record.status, record.amount.value, record.reasons[-1]) == ("referred", None, "no_amount")
        assert record.fields.legal_amount.value is None
        assert record.fields.date.value is None


@pytest.mark.slow
def test_rounding_does_not_let_a_poor_close_up_replace_a_whole_check(reader, library):
    """A close-up of this blank passes for a deposit ticket, or has an amount. Processors round its pixels apart."""
    image = draw_check(library, Rng("blank", 7), style="composed", blank=True).image
    for seed in (23, 26, 30, 31):  # noise with which the close-up shows nearly as many fields as the whole picture
        (record,) = reader.read(image ^ (np.random.default_rng(seed).random(image.shape) < 0.01))
        assert (record.looks_like, record.reasons[-1]) == (None, "no_amount")


def test_other_pictures_are_not_checks(reader, library):
    noise = np.random.default_rng(0).integers(0, 256, (500, 1100), np.uint8)
    flat = [np.full((500, 1100), level, np.uint8) for level in (0, 255)]
    for image in (noise, *flat, *(draw_other_page(library, Rng(seed)).image for seed in range(10))):
        (record,) = reader.read(image)
        assert (record.status, record.amount.value, record.flags) == ("referred", None, ["not_a_check"])


def test_a_speckled_field_is_too_complex(reader):
    speckles = np.full((40, 900), 255, np.uint8)
    speckles[np.ix_(np.arange(40) % 8 < 3, np.arange(900) % 8 < 3)] = 0
    assert reader.read(speckles, field="courtesy_amount")[0].reasons == ["too_complex", "no_amount"]


@settings(max_examples=40)
@given(
    st.sampled_from([1, 2, 7, 60, 900]),
    st.sampled_from([1, 3, 40, 5000, 40000]),
    st.booleans(),
    st.sampled_from([None, "courtesy_amount", "digits", "legal_amount", "date", "micr"]),
)
@pytest.mark.slow
def test_noise_of_any_shape_is_referred(reader, height, width, turned, field):
    image = np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)
    assert reader.read(image.T if turned else image, field=field)[0].status == "referred"


def test_a_fault_on_one_image_costs_only_that_image(reader, check, tmp_path, monkeypatch):
    def fragile(model, images, *others, read_images=pipeline.read_images, **named):
        if any(image.shape == (9, 9) for image in images):
            raise MemoryError
        return read_images(model, images, *others, **named)

    monkeypatch.setattr(pipeline, "read_images", fragile)
    for name in "abd":
        (tmp_path / f"{name}.png").write_bytes(check[0].read_bytes())
    Image.new("L", (9, 9)).save(tmp_path / "c.png")
    records = reader.read(tmp_path, allow=["duplicate"])
    assert [record.status for record in records] == ["accepted", "accepted", "failed", "accepted"]
    assert records[0].fingerprint and records[0].fingerprint == records[3].fingerprint


def test_an_unknown_field_is_an_error(reader, check):
    with pytest.raises(CheckReaderError, match="courtesy_amount, legal_amount"):
        reader.read(check[0], field="colour")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_the_gpu_reads_what_the_cpu_reads(reader, examples):
    for ours, theirs in zip(Reader(device="cuda").read(examples), reader.read(examples), strict=True):
        assert ours.amount.value == theirs.amount.value
        assert ours.amount.confidence == pytest.approx(theirs.amount.confidence, abs=0.02)
