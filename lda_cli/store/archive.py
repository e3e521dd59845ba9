"""Saved state as an .npz of plain arrays, whose members are called NAME/RECORD/FIELD."""

import zipfile
from typing import IO, Any

import numpy as np

from lda_cli.models.state import Record, State
from lda_cli.runtime import progress
from lda_cli.runtime.arrays import Array

# What reading a damaged archive can raise.
ARCHIVE_ERRORS = (ValueError, TypeError, KeyError, IndexError, EOFError, SyntaxError, RuntimeError, zipfile.BadZipFile)


def write_archive(file: Any, state: State, label: str) -> None:
    with zipfile.ZipFile(file, "w") as archive, progress.bar(label, "B") as advance:
        for name, records in state.items():
            for number, record in enumerate(records):
                for field, array in record.items():
                    # ZipInfo's fixed date keeps the bytes the same from run to run.
                    with archive.open(zipfile.ZipInfo(f"{name}/{number}/{field}.npy"), "w", force_zip64=True) as member:
                        np.lib.format.write_array(member, array, allow_pickle=False)
                    advance(array.nbytes)


def read_archive(file: IO[bytes]) -> State:
    archive = zipfile.ZipFile(file)
    members: dict[str, dict[str, dict[str, str]]] = {}
    for member in archive.namelist():
        name, number, field = member.removesuffix(".npy").split("/")
        members.setdefault(name, {}).setdefault(number, {})[field] = member

    def read_array(member: str) -> Array:
        with archive.open(member) as data:
            array: Array = np.lib.format.read_array(data, allow_pickle=False)
        return np.require(array, requirements="C")

    def read_record(fields: dict[str, str]) -> Record:
        return {field: read_array(member) for field, member in fields.items()}

    return {name: map(read_record, records.values()) for name, records in members.items()}
