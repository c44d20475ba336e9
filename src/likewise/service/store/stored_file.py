"""A dataset as a file that fetches only what is read of it."""

import io
from typing import Any

from sqlalchemy import func, select

from likewise.errors import NotFoundError
from likewise.schema.responses import DatasetInfo
from likewise.service.store.database import Caller, Database
from likewise.service.store.datasets import CHUNK_BYTES
from likewise.service.store.models import Chunk


class StoredFile(io.RawIOBase):
    """Each read is a transaction of its own, so a slow reader holds no connection."""

    def __init__(self, database: Database, caller: Caller, dataset: DatasetInfo) -> None:
        self.database, self.caller, self.dataset, self.position = database, caller, dataset, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.dataset.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.dataset.size:
            return 0
        chunk, offset = divmod(self.position, CHUNK_BYTES)
        part = select(func.substr(Chunk.content, offset + 1, len(buffer)))
        with self.database.transaction_for(self.caller) as session:
            content = session.scalar(part.where(Chunk.dataset_id == self.dataset.id, Chunk.position == chunk))
        if content is None:
            raise NotFoundError(f"{self.dataset.filename} has just been deleted; upload it again.")
        buffer[: len(content)] = content
        self.position += len(content)
        return len(content)
