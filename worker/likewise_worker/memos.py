"""A reference's word counts and overlap index, kept between runs."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from likewise.engine.code_digest import code_digest
from likewise.engine.text.memo import Arrays
from likewise.service.disks import require_room
from likewise.service.store.database import Caller, Database
from likewise.service.store.datasets import blocks
from likewise.service.store.models import MemoChunk

MAX_MEMO_BYTES = 1024**3


@dataclass(frozen=True)
class StoredMemo:
    """A `memo.Memo`. What it keeps goes with the dataset."""

    database: Database
    caller: Caller
    dataset_id: UUID

    def __call__(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        key = {"dataset_id": self.dataset_id, "maker": code_digest(), "name": name}
        if arrays := self._load(key):
            return arrays
        arrays = make()
        if sum(array.nbytes for array in arrays) <= MAX_MEMO_BYTES:
            self._save(key, arrays)
        return arrays

    def _load(self, key: dict[str, object]) -> Arrays:
        # One statement, so that an eviction cannot take half of the chunks away.
        chunks = select(MemoChunk.content).filter_by(**key).order_by(MemoChunk.position)
        with tempfile.TemporaryFile() as file, self.database.transaction_for(self.caller) as session:
            file.writelines(session.scalars(chunks, execution_options={"yield_per": 4}))
            size, arrays = file.tell(), []
            file.seek(0)
            while file.tell() < size:
                arrays.append(np.load(file))
        return arrays

    def _save(self, key: dict[str, object], arrays: Arrays) -> None:
        with tempfile.TemporaryFile() as file, self.database.transaction_for(self.caller) as session:
            for array in arrays:
                np.save(file, array)
            session.execute(
                delete(MemoChunk).where(MemoChunk.dataset_id == self.dataset_id, MemoChunk.maker != code_digest())
            )
            for position, block in enumerate(blocks(file)):
                require_room(self.database.disk, len(block))
                chunk = key | {"team_id": self.caller.team_id, "position": position, "content": block}
                added = insert(MemoChunk).values(chunk).on_conflict_do_nothing().returning(MemoChunk.position)
                if session.scalar(added) is None:
                    # Another worker saved it. Were that deleted now, our later chunks would stand alone.
                    return
