"""Each team's embeddings, kept between runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import BindParameter, LargeBinary, any_, bindparam, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, insert

from likewise.service.disks import require_room
from likewise.service.store.counters import add_to_counters
from likewise.service.store.database import Caller, Database
from likewise.service.store.models import Vector

KEYS_PER_QUERY = 20_000


@dataclass(frozen=True)
class StoredVectors:
    """An `embedding.VectorCache`. `engine` is `ModelIdentity.cache_key`, since engines must never be mixed."""

    database: Database
    caller: Caller
    engine: str
    dataset_id: UUID

    def get(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with self.database.transaction_for(self.caller) as session:
            for start in range(0, len(keys), KEYS_PER_QUERY):
                wanted = Vector.key == any_(_array(keys[start : start + KEYS_PER_QUERY]))
                query = select(Vector.key, Vector.content).where(Vector.engine == self.engine, wanted)
                found.update((key, content) for key, content in session.execute(query))
            add_to_counters(session, "cache_lookups", {"hit": len(found), "miss": len(keys) - len(found)})
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        require_room(self.database.disk)
        # In key order, so that two workers with rows in common cannot deadlock.
        keys = sorted(vectors)
        rows = select(
            *map(literal, (self.caller.team_id, self.engine, self.dataset_id)),
            func.unnest(_array(keys)),
            func.unnest(_array([vectors[key] for key in keys])),
        )
        columns = ["team_id", "engine", "dataset_id", "key", "content"]
        with self.database.transaction_for(self.caller) as session:
            session.execute(insert(Vector).from_select(columns, rows).on_conflict_do_nothing())


def _array(values: Sequence[bytes]) -> BindParameter[Any]:
    return bindparam(None, list(values), type_=ARRAY(LargeBinary))
