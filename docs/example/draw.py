"""Draws invented invoices and their labels: python docs/example/draw.py FOLDER COUNT [SEED]"""

import csv
import datetime
import random
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

GOODS = ("Paper", "Toner", "Stamps", "Envelopes", "Folders", "Labels", "Binders", "Tape")
# The definition names only the first two, so the others have to be learned.
CAPTIONS_OF_THE_TOTAL = ("Total", "Amount due", "Please remit", "Balance")


def draw_invoice(rng: random.Random) -> tuple[Image.Image, dict[str, str]]:
    page = Image.new("L", (850, 700), 255)
    pen, font, left = ImageDraw.Draw(page), ImageFont.load_default(rng.randint(19, 23)), rng.randint(40, 90)
    day = datetime.date(2026, 1, 1) + datetime.timedelta(rng.randrange(365))
    number, top = f"INV-{rng.randrange(10_000, 100_000)}", rng.randint(110, 140)
    pen.text((left, 40), "Example Office Supply", 0, ImageFont.load_default(32))
    pen.text((left, top), f"Invoice {number}", 0, font)
    pen.text((480, top), f"Date: {day:%d/%m/%Y}", 0, font)
    pen.text((480, top + 34), f"Pay by: {day + datetime.timedelta(30):%d/%m/%Y}", 0, font)
    goods = [(name, rng.randint(200, 40_000)) for name in rng.sample(GOODS, rng.randint(2, 5))]
    net = sum(cents for _, cents in goods)
    total = net + round(0.08 * net)
    sums = [("Subtotal", net), ("Tax", total - net), (rng.choice(CAPTIONS_OF_THE_TOTAL), total)]
    sums += [("Credit limit", rng.choice([200_000, 500_000]))] * rng.randint(0, 1)
    for row, (name, cents) in enumerate([*goods, *sums]):
        y = top + 110 + 38 * row + 25 * (row >= len(goods))
        pen.text((left if row < len(goods) else 430, y), name, 0, font)
        pen.text((780, y), f"{cents / 100:,.2f}", 0, font, anchor="ra")
    return page, {"number": number, "total": f"{total / 100:.2f}", "date": day.isoformat()}


def draw_dataset(folder: Path, count: int, seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        labels, rng = csv.DictWriter(file, ["file", "number", "total", "date"]), random.Random(seed)
        labels.writeheader()
        for name in (f"invoice-{number}.png" for number in range(1, count + 1)):
            page, values = draw_invoice(rng)
            page.save(folder / name)
            labels.writerow({"file": name, **values})


if __name__ == "__main__":
    draw_dataset(Path(sys.argv[1]), *map(int, sys.argv[2:]))
