"""YOLO learns to find squares. Only the worker's fixtures need it, so `python/test` does not install Ultralytics."""

import os
import random
from pathlib import Path

from PIL import Image, ImageDraw

# No look-up of hosts, no analytics and no downloads. An empty file stands in for the font, which only plots use.
os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_CONFIG_DIR=str(Path.cwd()))
import ultralytics

ultralytics.settings.update(sync=False, clearml=False, comet=False, dvc=False, mlflow=False, raytune=False)
(ultralytics.utils.USER_CONFIG_DIR / "Arial.ttf").touch()

random.seed(0)
for split, count in [("train", 96), ("val", 16)]:
    for kind in ("images", "labels"):
        Path(kind, split).mkdir(parents=True)
    for index in range(count):
        x, y, image = random.randint(20, 44), random.randint(20, 44), Image.new("RGB", (64, 64))
        ImageDraw.Draw(image).rectangle((x - 16, y - 16, x + 16, y + 16), fill="white")
        image.save(f"images/{split}/{index}.png")
        Path(f"labels/{split}/{index}.txt").write_text(f"0 {x / 64} {y / 64} 0.5 0.5\n")
Path("squares.yaml").write_text("train: images/train\nval: images/val\nnames: [square]\n")

ultralytics.YOLO("yolo11n.yaml").train(
    data="squares.yaml",
    save_dir="out",
    epochs=9,
    imgsz=64,
    batch=8,
    nbs=8,
    mosaic=0,
    device="cpu",
    pretrained=False,
    amp=False,
    plots=False,
)
