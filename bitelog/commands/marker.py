from pathlib import Path

import cv2
import typer
from PIL import Image, ImageDraw

from vision.scale import MARKER_ID, MARKERS

SIDE_MM, PIXELS_A_MM = 40, 12
PAGE_MM = (210, 297)


def run(out: Path) -> None:
    side = SIDE_MM * PIXELS_A_MM
    dictionary = cv2.aruco.getPredefinedDictionary(MARKERS)
    page = Image.new("L", (PAGE_MM[0] * PIXELS_A_MM, PAGE_MM[1] * PIXELS_A_MM), "white")
    page.paste(Image.fromarray(dictionary.generateImageMarker(MARKER_ID, side)), (side, side))
    advice = (
        f"Print at 100%. The black square should be {SIDE_MM} mm wide: measure it.\n"
        "Cut it out with a white border, and lay it flat beside the plate."
    )
    ImageDraw.Draw(page).text((side, 2.5 * side), advice, font_size=4 * PIXELS_A_MM)
    with out.open("xb") as file:
        page.convert("1").save(file, "PDF", resolution=25.4 * PIXELS_A_MM)
    typer.echo(f"{out}\n{advice}\nThen give --marker-mm {SIDE_MM}, or the width that you measured.")
