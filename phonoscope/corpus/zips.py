"""Unpacking a zip archive, into one folder and no further."""

import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from phonoscope.errors import PhonoscopeError

MAX_UNPACKED_BYTES = 50 * 2**30
MAX_MEMBERS = 1_000_000
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError, ValueError,
)  # fmt: skip


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def unpack_within(archive: Path, parent: Path, keep_free: int = 0) -> Path:
    """Into a folder with the archive's name, which loose recordings take as their speaker's."""
    folder = parent / _folder_name(archive)
    folder.mkdir()
    unpack(archive, folder, keep_free)
    return folder


def unpacked_beside(archive: Path, keep_free: int) -> Path:
    """A lasting copy, made once. It appears whole, or not at all."""
    lasting = archive.with_name(f".{archive.stem[:50]}.unpacked")
    if not lasting.exists():
        with tempfile.TemporaryDirectory(prefix=".", dir=archive.parent) as scratch:
            (whole := Path(scratch, "whole")).mkdir()
            unpack_within(archive, whole, keep_free)
            with suppress(OSError):  # Another worker was first.
                whole.rename(lasting)
    return lasting / _folder_name(archive)


def _folder_name(archive: Path) -> str:
    # The stem of "...zip" is "..".
    return archive.stem.strip(".") or "corpus"


def unpack(archive: Path, folder: Path, keep_free: int = 0) -> None:
    """Links become plain files, and no member yields more than the size that it declares."""
    try:
        with _opened(archive) as zipped:
            members = [member for member in zipped.infolist() if member.filename[-1:] not in "/\\"]
            _check_size(members, max(shutil.disk_usage(folder).free - keep_free, 0))
            targets = [folder.joinpath(*_parts(member.filename)) for member in members]
            for member, target in zip(members, targets, strict=True):
                if target.exists():
                    raise PhonoscopeError(f"it holds {member.filename} twice")
                target.parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(member) as source, target.open("xb") as file:
                    shutil.copyfileobj(source, file)
    except _DAMAGE as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise PhonoscopeError(f"{archive.name} cannot be unpacked: {cause}") from error


def _opened(archive: Path) -> zipfile.ZipFile:
    try:
        # macOS writes UTF-8 without the flag that says so.
        return zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(archive)


def _check_size(members: list[zipfile.ZipInfo], free: int) -> None:
    size = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS:
        raise PhonoscopeError(f"it holds over {MAX_MEMBERS:,} files")
    if size > MAX_UNPACKED_BYTES:
        raise PhonoscopeError(f"it holds over {MAX_UNPACKED_BYTES >> 30} GiB")
    if size > free:
        raise PhonoscopeError(f"it holds {size >> 20} MiB, and the disk has room for {free >> 20}")


def _parts(name: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if not parts or ".." in parts or parts[0].endswith(":"):
        raise PhonoscopeError(f"its member {name!r} would lie outside it")
    return parts
