"""Recognises how a set of pictures is labelled, and reads it."""

from pathlib import Path

from sensors.errors import UnreadableFileError
from sensors.pictures import upright_size
from vision.labels.coco import read_coco
from vision.labels.folders import class_folders, files_in, refuse_splits, subfolders
from vision.labels.records import LabelledPicture
from vision.labels.voc import read_voc


def read_labelled(path: Path, name_key: str = "name") -> list[LabelledPicture]:
    """Pictures in path order. `name_key` is the field of a COCO category that names it."""
    try:
        return _read(path, name_key)
    except OSError as error:
        raise UnreadableFileError(Path(error.filename or path), str(error.strerror)) from error


def _read(path: Path, name_key: str) -> list[LabelledPicture]:
    if not path.exists():
        raise UnreadableFileError(path, "no such file or folder; check the path")
    if not path.is_dir():
        if path.suffix.lower() != ".json":
            raise UnreadableFileError(
                path, "name a COCO .json file, a folder of VOC .xml files, or class folders"
            )
        return read_coco(path, name_key)
    if coco := _coco_file(path):
        return read_coco(coco, name_key)
    refuse_splits(path)
    pictures = read_voc(path) or [
        LabelledPicture(file, upright_size(file), whole_name=name)
        for name, files in class_folders(path).items()
        for file in files
    ]
    if name_key != "name":
        raise UnreadableFileError(
            path, f"only COCO labels have fields such as {name_key!r}; leave the name field out"
        )
    return pictures


def _coco_file(folder: Path) -> Path | None:
    nested = [child for child in subfolders(folder) if child.name.lower() == "annotations"]
    files = [f for each in (folder, *nested) for f in files_in(each, ".json") if _is_coco(f)]
    if len(files) > 1:
        names = ", ".join(file.name for file in files[:5])
        raise UnreadableFileError(
            folder, f"holds several COCO files ({names}); name one, such as {files[0]}"
        )
    return files[0] if files else None


def _is_coco(path: Path) -> bool:
    # Not by parsing: a damaged label file must be reported, not passed over as clutter.
    text = path.read_bytes().replace(b"\0", b"")
    return not text or b'"file_name"' in text or b'"category_id"' in text
