"""Documents of one's own, from a definition alone and after training on their values."""

import csv
import io
import json
import runpy
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from checkreader import CheckReaderError, Reader, Record
from checkreader.app.decision.documents import passes_check_digit
from checkreader.app.schema.records import fields_read

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"
INVOICE, INVOICES = EXAMPLE / "invoice.toml", EXAMPLE / "invoices"
TABLE = """name = "order"
[fields.item_number]
pattern = '[A-Z]\\d{4}'
repeats = true
[fields.price]
kind = "amount"
repeats = true
required = true
[fields.customer]
kind = "text"
captions = "Sold to"
[fields.card]
kind = "digits"
check_digit = "luhn"
"""


def page_of(*rows, columns=(60, 330, 560, 760)):
    page = Image.new("L", (1000, 100 + 50 * len(rows)), 255)
    for number, row in enumerate(rows):
        for x, cell in zip(columns, row, strict=False):
            ImageDraw.Draw(page).text((x, 40 + 50 * number), cell, 0, ImageFont.load_default(26))
    return page


def values_of(record):
    return {name: field.value for name, field in fields_read(record.fields).items()}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[fields.total]\nkind = 'amount'", "line 1, name: it is missing"),
        ("name = 'a'\n\n[fields.total]\nkind = 'money'", "line 4, fields.total.kind: input should be 'amount'"),
        ("name = 'a'\n[fields.a]\nkind = 'text'\n[fields.b]\nkind = 'text'\ncaption = 'B'", "line 6, .* mean captions"),
        ("name = 'a'\n[fields.total]\nrequired = true", "line 2, fields.total: give it either a kind or a pattern"),
        ("name = 'a'\n[fields.n]\n\npattern = 'A(['", "line 4, fields.n.pattern: it is no regular expression"),
        ("name = 'a'\n[fields.n]\npattern = '(?=A)B'", "line 3, fields.n.pattern: .* look-arounds"),
        ('name = "a"\n[fields.n]\npattern = "\\d+"', "not TOML: .*line 3.* single quotes"),
        ("name = 'a'\n[fields.status]\nkind = 'text'", "line 2, fields.status: the name status is taken"),
        ("name = 'a'\n[fields.n]\nkind = 'text'\norder = 'dmy'", "only a date has an order"),
        ("name = 'a'\n[fields]", "line 2, fields: .* at least 1"),
    ],
)
def test_a_wrong_definition_is_refused_with_its_line_and_the_cause(reader, tmp_path, text, cause):
    (path := tmp_path / "mine.toml").write_text(text, "utf-8")
    with pytest.raises(CheckReaderError, match=cause):
        reader.read(page_of(["Any page"]), document=path)


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_definition_alone_reads_its_fields(reader, degrees):
    rows = [["Invoice INV-20412", "", "Date: 03/04/2026"], ["Call 555 0100"], ["Paper", "", "", "1,200.00"]]
    rows += [["", "", "Subtotal", "1,200.00"], ["", "", "Tax", "96.00"], ["", "", "Total", "$1,296.00"]]
    (record,) = reader.read(page_of(*rows).rotate(degrees, expand=True), document=INVOICE)
    assert values_of(record) == {"number": "INV-20412", "total": "1296.00", "date": "2026-04-03"}
    assert (record.document, record.amount.value, record.status) == ("invoice", "1296.00", "accepted")
    assert Record.model_validate_json(record.model_dump_json()) == record


def test_a_page_without_a_required_field_is_referred(reader):
    (record,) = reader.read(page_of(["Dear customer,"], ["Total", "12.00"]), document=INVOICE)
    assert (record.status, record.reasons[0], values_of(record)["number"]) == ("referred", "unsure_number", None)
    assert reader.read(Image.new("L", (300, 200), 255), document=INVOICE)[0].reasons == [
        "unsure_number",
        "unsure_total",
    ]


def test_a_field_repeats_as_the_rows_of_a_table(reader, tmp_path):
    (path := tmp_path / "order.toml").write_text(TABLE, "utf-8")
    rows = [["Sold to: Maple Street Chapel"], ["Card 4539 1488 0343 6467"], ["Item number", "Goods", "Price", "Weight"]]
    rows += [["A1204", "Paper", "12.50", "4.25"], ["B7731", "Credit", "(3.00)", "1.75"], ["", "Total", "9.50"]]
    (record,) = reader.read(page_of(*rows), document=path)
    assert [[cell.value for cell in row.values()] for row in record.rows] == [["A1204", "12.50"], ["B7731", "-3.00"]]
    assert values_of(record) == {"customer": "Maple Street Chapel", "card": "4539148803436467"}


def test_check_digits():
    assert [passes_check_digit(number, "luhn") for number in ("79927398713", "79927398714")] == [True, False]
    assert [passes_check_digit(number, "731") for number in ("5207273", "5207274")] == [True, False]


@pytest.mark.slow
def test_the_commands_take_a_document(run, workers_here, tmp_path):
    labels = list(csv.DictReader((INVOICES / "labels.csv").read_text("utf-8").splitlines()))
    read = run("read", INVOICES, "--document", INVOICE, "--format", "csv", "--workers", 1).stdout
    rows = [(row["number"], row["date"]) for row in csv.DictReader(io.StringIO(read))]
    assert rows == [(row["number"], row["date"]) for row in labels]
    measured = json.loads(run("evaluate", INVOICES, "--document", INVOICE, "--format", "json").stdout)["fields"]
    assert (list(measured), measured["number"]["right"]) == (["number", "total", "date"], len(labels))
    run("explain", INVOICES / "invoice-1.png", "--document", INVOICE, "-o", tmp_path / "why.html")
    assert f"<h1>{labels[0]['number']}" in (tmp_path / "why.html").read_text("utf-8")
    for wrong in (["--queue"], ["-o", tmp_path / "a.iif"], ["--duplex"]):
        assert "for checks" in run("read", INVOICES, "--document", INVOICE, *wrong).stderr


@pytest.mark.slow
def test_values_alone_teach_captions_that_the_definition_lacks(run, small_exam, tmp_path):
    draw = runpy.run_path(str(EXAMPLE / "draw.py"))["draw_dataset"]
    draw(tmp_path / "mine", 24)
    draw(tmp_path / "others", 10, seed=1)
    model = tmp_path / "mine.safetensors"
    run("train", tmp_path / "mine", "--document", INVOICE, "--passes", 10, "--force", "-o", model)
    totals = [row["total"] for row in csv.DictReader((tmp_path / "others/labels.csv").read_text("utf-8").splitlines())]

    def right(reader):
        records = (reader.read(tmp_path / f"others/invoice-{n}.png", document=INVOICE)[0] for n in range(1, 11))
        return sum(record.amount.value == total for record, total in zip(records, totals, strict=True))

    assert right(Reader()) < right(Reader(model))
