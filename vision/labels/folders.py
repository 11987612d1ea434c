"""Pictures in folders. Imports nothing heavy, as naming by example starts here."""

import unicodedata
from pathlib import Path

from sensors.errors import UnreadableFileError

_PICTURES = {".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".webp"}
_OTHER_PICTURES = {".avif", ".bmp", ".gif", ".tif", ".tiff"}
_SIDECARS = (".depth.png", ".thermal.png", "camera.json")
_CLUTTER = (".", "__macosx", "__pycache__", "@eadir", "$recycle.bin", "~$")
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
PICTURE_FOLDERS = {"images", "jpegimages"}


def class_folders(folder: Path) -> dict[str, list[Path]]:
    """The pictures of `<name>/*.jpg` by name, both in sorted order."""
    refuse_splits(folder)
    classes = {
        _dish_name(child): pictures
        for child in subfolders(folder)
        if (pictures := _class_pictures(child))
    }
    if loose := pictures_in(folder):
        raise UnreadableFileError(
            folder, f"{loose[0].name} has no label; put each picture in a folder named for its dish"
        )
    if not classes:
        raise UnreadableFileError(
            folder, "no pictures found; put them in one folder a dish, as <name>/*.jpg"
        )
    if unnamed := [name for name in classes if name.lower() in PICTURE_FOLDERS]:
        raise UnreadableFileError(
            folder,
            f"no labels found for {unnamed[0]}/; export them as COCO JSON or Pascal VOC XML, or "
            "put the pictures in one folder a dish",
        )
    return classes


def refuse_splits(folder: Path) -> None:
    if splits := [child for child in subfolders(folder) if child.name.lower() in _SPLITS]:
        names = " and ".join(f"{split.name}/" for split in splits)
        raise UnreadableFileError(folder, f"holds {names}; name one split, such as {splits[0]}")


def subfolders(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    return [e for e in _entries(folder) if e.suffix.lower() in suffixes and not e.is_dir()]


def pictures_in(folder: Path) -> list[Path]:
    return files_in(folder, *_PICTURES)


def _dish_name(folder: Path) -> str:
    try:
        folder.name.encode()
    except UnicodeEncodeError:  # unpacking a zip file from Windows leaves such names
        raise UnreadableFileError(folder, "its name is not UTF-8; rename the folder") from None
    if not folder.name.replace("_", " ").strip():
        raise UnreadableFileError(folder, "its name is blank; rename the folder")
    return unicodedata.normalize("NFC", folder.name)  # macOS stores accents apart


def _class_pictures(folder: Path) -> list[Path]:
    pictures = pictures_in(folder)
    nested = [picture for child in subfolders(folder) for picture in _class_pictures(child)]
    if nested and not pictures:
        raise UnreadableFileError(
            folder,
            "holds folders, not pictures; if those are the dishes name this folder itself, or "
            "else move the pictures up into it",
        )
    if not pictures and (others := files_in(folder, *_OTHER_PICTURES)):
        raise UnreadableFileError(others[0], "convert it to JPEG, PNG, HEIC or WebP")
    return pictures + nested


def _entries(folder: Path) -> list[Path]:
    try:
        names = sorted(entry.name for entry in folder.iterdir())
    except OSError as error:
        reason = f"{error.strerror}; name a folder of labelled pictures"
        raise UnreadableFileError(folder, reason) from error
    return [
        folder / name
        for name in names
        if not name.lower().startswith(_CLUTTER) and not name.lower().endswith(_SIDECARS)
    ]
