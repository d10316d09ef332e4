"""Takes the pictures of docs/first-deposit.md, from a server with an empty store: python docs/screenshots.py URL"""

import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from checkreader.training.material.library import load_library
from checkreader.training.synth.checks import draw_check
from checkreader.training.synth.rng import Rng

DOCS = Path(__file__).parent
EXAMPLES = sorted((DOCS.parent / "examples").glob("*.png"))[:3]

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    altered = Path(folder, "check-000005.png")
    Image.fromarray(draw_check(load_library(), Rng("manual", 3), style="personal", altered=True).image).save(altered)
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.set_viewport_size({"width": 1200, "height": 760})
    page.goto(sys.argv[1])
    page.locator("#sign-in [name=name]").fill("Clerk")
    page.keyboard.press("Enter")
    page.set_input_files("[type=file]", [*EXAMPLES, altered])
    page.locator("tr.item").nth(len(EXAMPLES)).wait_for(timeout=120_000)
    page.reload(wait_until="networkidle")
    page.screenshot(path=DOCS / "batch.png")
    page.get_by_role("link", name="Review 1").click()
    page.locator("[data-picture=ready]").wait_for()
    page.screenshot(path=DOCS / "desk.png")
for name in ("batch.png", "desk.png"):
    Image.open(DOCS / name).convert("RGB").quantize(128).save(DOCS / name, optimize=True)
