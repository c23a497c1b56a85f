"""A handoff as JSON beside its Markdown: v1 holds records, v2 metadata too, and v3 structure."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from graphmodel.diagnostics import Code, GraphModelError, Span, error
from graphmodel.files.formats import Format, Json, as_type
from graphmodel.handoffs.conventions import Conventions
from graphmodel.handoffs.handoff import Handoff, MetadataValue, Record
from graphmodel.sources import ids
from graphmodel.sources.address import FileKey
from graphmodel.sources.places import SIDECAR_SUFFIX

SIDECAR = Format("sidecar", 3, Code.BAD_SIDECAR, "`graphmodel export` writes it again")

_PLACE = "source_directory", "source_collection", "metadata_profile", "metadata_origin"
_TYPES = {"string": str, "date": str, "int": int, "float": float, "bool": bool}


def sidecar_path(markdown: Path) -> Path:
    """`HANDOFF-001.md` has its sidecar in `HANDOFF-001.graph.json`."""
    return markdown.with_name(name_beside(markdown.name, SIDECAR_SUFFIX))


def name_beside(name: str, suffix: str) -> str:
    return (name.rpartition(".")[0] or name) + suffix


def encode(handoff: Handoff, fields: Iterable[str], vocabulary: str, structure: bool) -> Json:
    """Encode a handoff. Each of the declared `fields` is written, even if it is null."""
    document: Json = {
        "schema_version": 1,
        "vocabulary": vocabulary,
        "project": {"id": handoff.collection_id},
        "session": {"id": handoff.session_id},
        "handoff": {"id": handoff.id, "filename": handoff.filename, "source_file": handoff.path},
        "records": [
            {
                "id": record.id,
                "type": record.type,
                "text": record.text,
                "provenance": {
                    "source_file": handoff.path,
                    "source_section": record.section,
                    "source_line_start": record.line_start,
                    "source_line_end": record.line_end,
                },
            }
            for record in handoff.records
        ],
    }
    if handoff.metadata_origin:
        document["schema_version"] = 2
        document["project"]["project_id"] = handoff.project_id
        document["handoff"] |= {name: getattr(handoff, name) for name in _PLACE}
        document["metadata"] = {name: handoff.metadata.get(name) for name in fields}
        document["metadata_provenance"] = {
            "lines": dict(handoff.metadata_lines),
            "header_fields": list(handoff.header_fields),
        }
    if structure:
        document["schema_version"] = 3
        document["handoff"]["title"] = handoff.title
        for entry, record in zip(document["records"], handoff.records, strict=True):
            cells = list(map(list, record.cells))
            entry |= {"headings": list(record.headings), "done": record.done, "cells": cells}
    return document


def decode(document: Json, file: str) -> Handoff:
    """Decode a document that `SIDECAR` has read. Raise if its parts contradict each other."""
    project, about = document["project"], document["handoff"]
    path = about["source_file"]
    check_origin(document, file, SIDECAR_SUFFIX, SIDECAR.hint)
    if about["filename"] != posixpath.basename(path):
        raise _contradiction(f"the file name is not that of {path}", file, "handoff.filename")
    if document["session"]["id"] != ids.session_id(project["id"], path):
        message = f"the session's id is not that of {path} in this project"
        raise _contradiction(message, file, "session.id")
    metadata = {name: v for name, v in document.get("metadata", {}).items() if v is not None}
    if metadata.get("project_id", project.get("project_id")) != project.get("project_id"):
        message = "the metadata and `project.project_id` name two projects"
        raise _contradiction(message, file, "metadata.project_id")
    provenance = document.get("metadata_provenance", {})
    return Handoff(
        id=about["id"],
        session_id=document["session"]["id"],
        collection_id=project["id"],
        key=FileKey(path),
        file=file,
        title=about.get("title"),
        records=tuple([_record(r, i, path, file) for i, r in enumerate(document["records"])]),
        metadata=metadata,
        # Leave out `metadata_lines`: they refer to the Markdown, and `file` is the sidecar.
        project_id=project.get("project_id"),
        header_fields=tuple(provenance.get("header_fields", ())),
        **{name: about.get(name) for name in _PLACE},
    )


def check_origin(document: Json, file: str, suffix: str, hint: str) -> None:
    """Check that a derived file's name and handoff id both follow from its Markdown's path."""
    path = document["handoff"]["source_file"]
    expected = name_beside(posixpath.basename(path), suffix)
    if unicodedata.normalize("NFC", os.path.basename(file)) != expected:
        message = f"this describes {path}, so its name must be {expected}"
        span = Span(file, key_path="handoff.source_file")
        raise error(Code.INCONSISTENT_INPUT, message, span, f"rename it, or remove it: {hint}")
    if document["handoff"]["id"] != ids.handoff_id(document["project"]["id"], path):
        message = f"the handoff's id is not that of {path} in this project"
        raise error(Code.INCONSISTENT_INPUT, message, Span(file, key_path="handoff.id"), hint)


def under(conventions: Conventions, handoff: Handoff) -> Handoff:
    """Keep only the fields that a model declares, each of the type that its rules rely on."""
    metadata: dict[str, MetadataValue] = {}
    for name, value in handoff.metadata.items():
        if field := conventions.fields.get(name):
            wanted = list if field.is_list else _TYPES[field.type]
            if (value := as_type(value, wanted)) is None:
                kind = "list" if field.is_list else field.type
                message = f"the model declares `{name}` as {kind}, which this value is not"
                span = Span(handoff.file, key_path=f"metadata.{name}")
                raise error(Code.BAD_SIDECAR, message, span, "export it with the same `--model`")
            metadata[name] = value
    return replace(handoff, metadata=metadata)


def _record(record: Json, index: int, path: str, file: str) -> Record:
    provenance = record["provenance"]
    start, end = int(provenance["source_line_start"]), int(provenance["source_line_end"])
    if provenance["source_file"] != path:
        message = f"the record cites {provenance['source_file']}, but the handoff is {path}"
        raise _contradiction(message, file, f"records[{index}].provenance.source_file")
    if end < start:
        message = "the record ends before it starts"
        raise _contradiction(message, file, f"records[{index}].provenance")
    section = provenance["source_section"]
    return Record(
        record["id"],
        record["type"],
        record["text"],
        section,
        start,
        end,
        headings=tuple(record.get("headings", ())),
        done=record.get("done", False),
        cells=tuple((column, text) for column, text in record.get("cells", ())),
    )


def _contradiction(message: str, file: str, key_path: str) -> GraphModelError:
    return error(Code.INCONSISTENT_INPUT, message, Span(file, key_path=key_path), SIDECAR.hint)
