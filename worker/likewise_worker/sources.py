"""What a job reads of a run: its datasets, its options and the team's cached vectors."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from uuid import UUID

from likewise.engine.embedding import Encoder
from likewise.readers import File
from likewise.readers.inputs import Pairing, Part, Selection, read_pairings
from likewise.schema.options import Options
from likewise.schema.responses import DatasetInfo, Evaluation, SideInfo
from likewise.service.store.datasets import CHUNK_BYTES, find_dataset
from likewise.service.store.stored_file import StoredFile
from likewise_worker.lease import Lease
from likewise_worker.vectors import StoredVectors


def options_of(evaluation: Evaluation) -> Options:
    """Checked again, so that an older worker refuses an option that it does not know, rather than ignore it."""
    return Options.checked(**dict(evaluation.options))


def dataset_ids_of(evaluation: Evaluation) -> dict[Part, UUID]:
    return {part: side.dataset for part, side in _sides(evaluation).items() if side.dataset}


@contextmanager
def fetched(lease: Lease, side: SideInfo) -> Iterator[File]:
    with lease.transaction() as session:
        dataset = DatasetInfo.model_validate(find_dataset(session, str(side.dataset)))
    # The file has no name, so no text stays on the disk if the worker is killed.
    with tempfile.TemporaryFile() as stream:
        shutil.copyfileobj(StoredFile(lease.backend.database, lease.caller, dataset), stream, CHUNK_BYTES)
        yield File(side.filename, stream)


def read_sides(lease: Lease, evaluation: Evaluation, options: Options) -> list[Pairing]:
    with ExitStack() as files:
        selections = {
            part: Selection(files.enter_context(fetched(lease, side)), side.columns)
            for part, side in _sides(evaluation).items()
        }
        return read_pairings(selections, options, lease.backend.settings)


def vector_cache(lease: Lease, encoder: Encoder, dataset_id: UUID) -> StoredVectors:
    return StoredVectors(lease.backend.database, lease.caller, encoder.identity.cache_key, dataset_id)


def _sides(evaluation: Evaluation) -> dict[Part, SideInfo]:
    sides: dict[Part, SideInfo] = {"reference": evaluation.reference, "synthetic": evaluation.synthetic}
    if evaluation.holdout:
        sides["holdout"] = evaluation.holdout
    return sides
