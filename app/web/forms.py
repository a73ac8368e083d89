"""Reading forms and uploads. As dependencies they run after the access check, not before it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel, TypeAdapter
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from app import store, uploads
from app.database import Json
from app.web.guards import allow_upload
from phonoscope.errors import PhonoscopeError

# Each holds a file descriptor until the request ends. A larger corpus goes in a zip.
MAX_FILES = 900
_FILE_FIELDS = (
    "files", "lexicon", "pronunciations", "phones", "clips",
    "recording", "teacher", "teacher_times", "teachers", "labels",
)  # fmt: skip


def values_for(model: type[BaseModel], form: FormData) -> dict[str, Any]:
    """The form's text for `model`'s fields. An empty box means the default."""
    return {
        name: value
        for name in model.model_fields
        if isinstance(value := form.get(name), str) and value.strip()
    }


@dataclass(frozen=True)
class Upload:
    name: str
    form: FormData
    saved: dict[str, list[Path]]

    def file(self, field: str) -> Path | None:
        return next(iter(self.saved.get(field, [])), None)

    def flag(self, field: str) -> bool:
        return TypeAdapter(bool).validate_python(self.form.get(field) or False)

    def text(self, field: str, default: str = "") -> str:
        value = self.form.get(field)
        return value if isinstance(value, str) and value else default

    def content(self) -> Path:
        """The one file that was sent as `files`, or else the folder that holds them all."""
        if not (files := self.saved.get("files")):
            raise PhonoscopeError("choose a folder, a zip or some files to upload")
        return files[0] if len(files) == 1 else uploads.folder_of(self.name) / "files"


async def _fields(request: Request) -> FormData:
    return await request.form(max_files=0)


async def _upload(request: Request) -> AsyncIterator[Upload]:
    allow_upload(request)
    # Before it is received, since the temporary folder may lie on the same disk.
    if (size := int(request.headers.get("content-length", 0))) <= request.state.limit_mb * 2**20:
        store.require_space(size)
    with uploads.new_upload() as name:
        saved: dict[str, list[Path]] = {}
        async with request.form(max_files=MAX_FILES) as form:
            for field, part in form.multi_items():
                if isinstance(part, UploadFile) and part.filename:
                    if field not in _FILE_FIELDS:
                        raise PhonoscopeError(f"no file is expected as {field!r}")
                    store.require_space(part.size or 0)
                    saved.setdefault(field, []).append(
                        await run_in_threadpool(uploads.save, name, field, part.filename, part.file)
                    )
        yield Upload(name, form, saved)


Fields = Annotated[FormData, Depends(_fields)]
Uploaded = Annotated[Upload, Depends(_upload)]


def upload_schema(files: dict[str, str], *texts: str) -> Json:
    """OpenAPI's description of a body that `Uploaded` reads."""
    properties = {
        name: {"type": "string", "format": "binary", "description": text}
        for name, text in files.items()
    }
    properties |= {name: {"type": "string"} for name in texts}
    return {
        "requestBody": {
            "required": True,
            "content": {
                "multipart/form-data": {"schema": {"type": "object", "properties": properties}}
            },
        }
    }
