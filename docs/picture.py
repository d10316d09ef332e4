"""Draws the README's picture: python docs/picture.py"""

from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.patches import Polygon
from PIL import Image

from checkreader import Reader

DOCS = Path(__file__).parent
CHECK = DOCS.parent / "examples" / "check-000001.png"
COLOURS = {
    "courtesy_amount": "#d9480f",
    "legal_amount": "#1864ab",
    "date": "#2b8a3e",
    "payee": "#862e9c",
    "micr": "#0b7285",
}

(record,) = Reader().read(CHECK)
figure, (page, told) = plt.subplots(1, 2, figsize=(11, 3.3), width_ratios=(2, 1), layout="constrained")
page.imshow(Image.open(CHECK).convert("L"), cmap="gray", vmin=0, vmax=255)
told.text(0, 0.9, f"{record.status}: {record.amount.value}", size=17, weight="bold")
for row, (name, colour) in enumerate(COLOURS.items()):
    field = getattr(record.fields, name)
    page.add_patch(Polygon(field.polygon, fill=False, color=colour, linewidth=1.5))
    value = f"routing {field.routing}" if name == "micr" else field.value
    told.text(0, 0.72 - 0.15 * row, name, color=colour, family="monospace")
    told.text(0.42, 0.72 - 0.15 * row, value)
page.axis("off")
told.axis("off")
figure.savefig(DOCS / "reading.jpg", dpi=110, pil_kwargs={"quality": 85})
