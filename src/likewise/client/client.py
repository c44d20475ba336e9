"""The service from Python."""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self
from uuid import UUID, uuid4

from likewise.client.connection import Connection
from likewise.client.uploads import as_file
from likewise.errors import EvaluationError, InputError, NotFoundError, ServiceError, WaitTimeoutError
from likewise.schema.deletion import Loss, RetentionPreview
from likewise.schema.export import FIELDS, ExportFormat, flatten
from likewise.schema.fields import SHORT_ID, Parameter, plain_filename
from likewise.schema.figures import RankedBy
from likewise.schema.findings import Evidence
from likewise.schema.keywords import with_keywords
from likewise.schema.options import OPTIONS, Columns, Options, column_list
from likewise.schema.people import GrantInfo, PersonInfo, fold_address
from likewise.schema.progress import OnStage, ignore_progress
from likewise.schema.record import Record
from likewise.schema.requests import (
    MAX_PAGE_SIZE,
    DatasetChange,
    GrantKind,
    HistoryQuery,
    Role,
    SideRequest,
    Submission,
)
from likewise.schema.responses import (
    AuditEntry,
    Comparison,
    DatasetInfo,
    Evaluation,
    Gate,
    IssuedToken,
    Leaderboard,
    Page,
    ProjectInfo,
    TeamInfo,
    TokenInfo,
    Trend,
    WebhookSecret,
)
from likewise.schema.row_table import COLUMNS, TEXT_COLUMNS
from likewise.schema.rows import MAX_ROWS_PER_PAGE, Row, RowPage, RowQuery
from likewise.schema.subsets import Subset, SubsetRequest, check_format
from likewise.schema.tables import check_table_name, save_table

if TYPE_CHECKING:
    import pandas

    from likewise.readers import Source

EvaluationId = Evaluation | UUID | str
SubsetId = Subset | UUID | str
DatasetId = DatasetInfo | UUID | str
"""A string is an id or a name."""


class Client:
    """Without arguments, it uses `LIKEWISE_URL` and `LIKEWISE_TOKEN`, or else the `likewise serve` on this machine."""

    def __init__(self, url: str | None = None, token: str | None = None, *, retry_seconds: float = 120) -> None:
        self._connection = Connection(url, token, retry_seconds)
        self.url = self._connection.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    # Evaluations

    @with_keywords(OPTIONS)
    def submit(
        self,
        reference: Source | DatasetInfo,
        synthetic: Source | DatasetInfo,
        *,
        project: str,
        run: str,
        model: str | None = None,
        tags: Mapping[str, str] | None = None,
        parameters: Mapping[str, Parameter] | None = None,
        column: Columns = None,
        synthetic_column: Columns = None,
        holdout: Source | DatasetInfo | None = None,
        webhook: str | None = None,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Evaluation:
        """Uploads what the service does not have yet, queues the evaluation, and returns at once.

        In place of a file, "@name" is a stored dataset.
        """
        chosen = Options.checked(**options)
        pending = SideRequest(texts=[])
        # Checked first, so that a mistake in a name costs no upload.
        submission = Submission.checked(
            project=project,
            run=run,
            model=model,
            tags=tags or {},
            parameters=parameters or {},
            options=chosen,
            webhook=webhook,
            reference=pending,
            synthetic=pending,
        )
        sides = {
            "reference": self._side(reference, "reference", column, chosen),
            "synthetic": self._side(synthetic, "synthetic", synthetic_column or column, chosen),
            "holdout": None if holdout is None else self._side(holdout, "holdout", column, chosen),
        }
        return self.send(submission.model_copy(update=sides), idempotency_key)

    def send(self, submission: Submission, idempotency_key: str | None = None) -> Evaluation:
        # Defaults are left out, since an older service refuses a field that it does not know.
        body = submission.model_dump(mode="json", exclude_defaults=True)
        return self._call(Evaluation, "POST", "evaluations", json=body, headers=_key(idempotency_key))

    def get(self, evaluation: EvaluationId, *, wait: float = 0) -> Evaluation:
        return self._call(Evaluation, "GET", f"evaluations/{self._run_id(evaluation)}", {"wait": wait})

    def wait(
        self, evaluation: EvaluationId, *, timeout: float | None = None, on_stage: OnStage = ignore_progress
    ) -> Evaluation:
        """Returns the evaluation with its result, or raises `EvaluationError` if it fails or is cancelled."""
        evaluation_id = self._run_id(evaluation)
        return _follow(lambda: self.get(evaluation_id, wait=0.5), timeout, on_stage)

    def cancel(self, evaluation: EvaluationId) -> Evaluation:
        return self._call(Evaluation, "POST", f"evaluations/{self._run_id(evaluation)}/cancel")

    def delete(self, evaluation: EvaluationId) -> None:
        self._connection.request("DELETE", f"evaluations/{self._run_id(evaluation)}")

    def preview_deletion(self, evaluation: EvaluationId) -> Loss:
        return self._call(Loss, "GET", f"evaluations/{self._run_id(evaluation)}/deletion")

    def report(self, evaluation: EvaluationId, *, include_text: bool = False) -> str:
        """The HTML. With `include_text` it is as confidential as the reference."""
        return self._connection.request(
            "GET", f"evaluations/{self._run_id(evaluation)}/report", {"include_text": include_text}
        ).text

    def evidence(self, evaluation: EvaluationId) -> list[Evidence]:
        response = self._connection.request("GET", f"evaluations/{self._run_id(evaluation)}/evidence")
        return list(map(Evidence.model_validate, response.json()))

    # Rows. The filters are the fields of `likewise.schema.rows.RowQuery`.

    def rows_page(self, evaluation: EvaluationId, **filters: Any) -> RowPage:
        return self._call(RowPage, "GET", f"evaluations/{self._run_id(evaluation)}/rows", _row_query(filters))

    def rows(self, evaluation: EvaluationId, **filters: Any) -> Iterator[Row]:
        """Every match, or the first `limit`."""
        limit = filters.pop("limit", None)
        query = _row_query(filters | {"limit": min(limit or MAX_ROWS_PER_PAGE, MAX_ROWS_PER_PAGE)})
        return islice(self._every(RowPage, f"evaluations/{self._run_id(evaluation)}/rows", query), limit)

    def save_rows(self, evaluation: EvaluationId, path: str | PathLike[str], **filters: Any) -> None:
        """As CSV, JSON, JSON Lines or Parquet, by the name's ending."""
        check_table_name(Path(path))
        columns = COLUMNS | TEXT_COLUMNS if filters.get("include_text") else COLUMNS
        rows = self.rows(evaluation, **filters)
        first = list(islice(rows, 1))  # so that a refusal comes before the file is touched
        save_table(Path(path), columns, ({name: getattr(row, name) for name in columns} for row in chain(first, rows)))

    # Subsets

    def clean(
        self, evaluation: EvaluationId, *, drop: str | Sequence[str] = (), idempotency_key: str | None = None
    ) -> Subset:
        """Queues `likewise.clean` on a run's files, with its columns and options, and returns at once."""
        return self._submit_subset(evaluation, None, drop, idempotency_key)

    def select(
        self,
        evaluation: EvaluationId,
        *,
        count: int,
        drop: str | Sequence[str] = (),
        idempotency_key: str | None = None,
    ) -> Subset:
        """Queues `likewise.select` in the same way."""
        return self._submit_subset(evaluation, count, drop, idempotency_key)

    def subset(self, subset: SubsetId, *, wait: float = 0) -> Subset:
        return self._call(Subset, "GET", f"subsets/{_id(subset)}", {"wait": wait})

    def subsets(self, evaluation: EvaluationId) -> list[Subset]:
        return list(self._every(Page[Subset], f"evaluations/{self._run_id(evaluation)}/subsets"))

    def wait_for_subset(
        self, subset: SubsetId, *, timeout: float | None = None, on_stage: OnStage = ignore_progress
    ) -> Subset:
        """Raises `EvaluationError` if the job fails or is cancelled."""
        return _follow(lambda: self.subset(subset, wait=0.5), timeout, on_stage)

    def download(self, subset: SubsetId, path: str | PathLike[str]) -> None:
        check_format(Path(path), self.subset(subset).filename)
        Path(path).write_bytes(self._connection.request("GET", f"subsets/{_id(subset)}/file").content)

    def score_subset(self, subset: SubsetId) -> Evaluation:
        """Queues the file as a new run beside the one that it came from. Asked again, it gives the same run."""
        return self._call(Evaluation, "POST", f"subsets/{_id(subset)}/score")

    def cancel_subset(self, subset: SubsetId) -> Subset:
        return self._call(Subset, "POST", f"subsets/{_id(subset)}/cancel")

    def delete_subset(self, subset: SubsetId) -> None:
        self._connection.request("DELETE", f"subsets/{_id(subset)}")

    # History. The filters are the fields of `likewise.schema.requests.HistoryFilter`.

    def history_page(self, project: str | None = None, **filters: Any) -> Page[Evaluation]:
        """Also takes `limit` and `cursor`."""
        return self._call(Page[Evaluation], "GET", "evaluations", _history_query(project, filters))

    def history(self, project: str | None = None, **filters: Any) -> list[Evaluation]:
        """Every match, or the first `limit`."""
        limit = filters.pop("limit", None)
        return list(islice(self._every(Page[Evaluation], "evaluations", _history_query(project, filters)), limit))

    def history_frame(self, project: str | None = None, **filters: Any) -> pandas.DataFrame:
        """Needs pandas."""
        import pandas

        frame = pandas.DataFrame(map(flatten, self.history(project, **filters)), columns=FIELDS)
        return frame.assign(
            **{name: pandas.to_datetime(frame[name], format="ISO8601") for name in ("created_at", "finished_at")}
        )

    def export(self, project: str | None = None, *, format: ExportFormat = "csv", **filters: Any) -> str:
        return self._connection.request("GET", "export", _history_query(project, filters) | {"format": format}).text

    def projects(self) -> list[ProjectInfo]:
        return list(self._every(Page[ProjectInfo], "projects"))

    def trend(self, project: str) -> Trend:
        return self._call(Trend, "GET", "trend", {"project": project})

    def leaderboard(self, project: str, *, series: str | None = None, by: RankedBy | None = None) -> Leaderboard:
        return self._call(Leaderboard, "GET", "leaderboard", {"project": project, "series": series, "by": by})

    def compare(self, baseline: EvaluationId, candidate: EvaluationId) -> Comparison:
        return self._call(
            Comparison, "GET", "comparisons", {"baseline": self._run_id(baseline), "candidate": self._run_id(candidate)}
        )

    def gate(
        self,
        evaluation: EvaluationId,
        *,
        min_score: float | None = None,
        baseline: EvaluationId | None = None,
        fail_on: str | Sequence[str] = (),
    ) -> Gate:
        rules = {"min_score": min_score, "baseline": None if baseline is None else self._run_id(baseline)}
        kinds = column_list(fail_on)
        gate = self._call(Gate, "GET", f"evaluations/{self._run_id(evaluation)}/gate", rules | {"fail_on": kinds})
        if gate.fail_on != kinds:
            raise ServiceError(f"{self.url} is too old to fail a gate on a kind of finding; upgrade it.")
        return gate

    def pin(self, evaluation: EvaluationId) -> ProjectInfo:
        return self._call(ProjectInfo, "PUT", f"evaluations/{self._run_id(evaluation)}/pin")

    def unpin(self, evaluation: EvaluationId) -> ProjectInfo:
        return self._call(ProjectInfo, "DELETE", f"evaluations/{self._run_id(evaluation)}/pin")

    # Datasets

    def upload(
        self, source: Source, *, name: str | None = None, column: Columns = None, label_column: str | None = None
    ) -> DatasetInfo:
        """A file, a list or a frame is stored whole, since the privacy checks read every field."""
        options = Options.checked(label_column=label_column)
        with as_file(source, "uploaded", column_list(column), options) as (filename, stream, _):
            return self._store(filename, stream, DatasetChange.checked(name=name).name)

    def dataset(self, id_or_name: DatasetId) -> DatasetInfo:
        if isinstance(id_or_name, DatasetInfo):
            id_or_name = id_or_name.id
        if named := self._call(Page[DatasetInfo], "GET", "datasets", {"name": str(id_or_name)}).items:
            return named[0]
        try:
            dataset_id = UUID(str(id_or_name))
        except ValueError:
            raise NotFoundError(f"No dataset is named {id_or_name!r}; upload it with that name first.") from None
        return self._call(DatasetInfo, "GET", f"datasets/{dataset_id}")

    def datasets(self) -> list[DatasetInfo]:
        return list(self._every(Page[DatasetInfo], "datasets"))

    def rename_dataset(self, dataset: DatasetId, name: str | None) -> DatasetInfo:
        return self._call(DatasetInfo, "PATCH", f"datasets/{self.dataset(dataset).id}", json={"name": name})

    def delete_dataset(self, dataset: DatasetId) -> None:
        self._connection.request("DELETE", f"datasets/{self.dataset(dataset).id}")

    def preview_dataset_deletion(self, dataset: DatasetId) -> Loss:
        return self._call(Loss, "GET", f"datasets/{self.dataset(dataset).id}/deletion")

    # The team

    def team(self) -> TeamInfo:
        return self._call(TeamInfo, "GET", "team")

    def preview_retention(self, days: int) -> RetentionPreview:
        return self._call(RetentionPreview, "GET", "team/retention", {"days": days})

    def set_retention(self, days: int | None, *, may_delete: int = 0) -> TeamInfo:
        """A shorter period is refused if more than `may_delete` datasets are already past it."""
        consent = {"may_delete": may_delete} if may_delete else {}
        return self._call(TeamInfo, "PATCH", "team", json={"retention_days": days, **consent})

    def webhook_secret(self) -> str:
        return self._call(WebhookSecret, "GET", "team/webhook-secret").secret

    def create_token(self, name: str, role: Role, *, expires_in_days: float | None = None) -> IssuedToken:
        request = {"name": name, "role": role, "expires_in_days": expires_in_days}
        return self._call(IssuedToken, "POST", "tokens", json=request, headers={"Idempotency-Key": str(uuid4())})

    def tokens(self) -> list[TokenInfo]:
        return list(self._every(Page[TokenInfo], "tokens"))

    def revoke_token(self, token: TokenInfo | UUID | str) -> None:
        self._connection.request("DELETE", f"tokens/{_id(token)}")

    def grants(self) -> list[GrantInfo]:
        return list(map(GrantInfo.model_validate, self._connection.request("GET", "grants").json()))

    def set_grant(self, kind: GrantKind, name: str, role: Role) -> GrantInfo:
        """Gives a role to a group or a verified e-mail address of the identity provider's."""
        return self._call(GrantInfo, "PUT", "grants", json={"kind": kind, "name": name, "role": role})

    def delete_grant(self, grant: GrantInfo | UUID | str) -> None:
        self._connection.request("DELETE", f"grants/{_id(grant)}")

    def people(self) -> list[PersonInfo]:
        return list(self._every(Page[PersonInfo], "people"))

    def person(self, person: PersonInfo | UUID | str) -> PersonInfo:
        """A string is an address, an id, or an id's first 8 characters."""
        key = fold_address(str(getattr(person, "id", person)).strip())
        matches = [each for each in self.people() if key in (each.email, str(each.id), each.id.hex[:8])]
        if len(matches) != 1:
            raise NotFoundError(f"{len(matches)} of the team's people match {key!r}; give an id from their list.")
        return matches[0]

    def block(self, person: PersonInfo | UUID | str) -> PersonInfo:
        """Ends their access at once, and revokes the tokens that they made."""
        return self._call(PersonInfo, "PUT", f"people/{self.person(person).id}/block")

    def unblock(self, person: PersonInfo | UUID | str) -> PersonInfo:
        return self._call(PersonInfo, "DELETE", f"people/{self.person(person).id}/block")

    def audit(self) -> Iterator[AuditEntry]:
        """Newest first."""
        return self._every(Page[AuditEntry], "audit")

    def _run_id(self, evaluation: EvaluationId) -> UUID:
        if not (isinstance(evaluation, str) and SHORT_ID.fullmatch(evaluation)):
            return _id(evaluation)
        matches = self.history_page(short_id=evaluation, limit=2).items
        if len(matches) != 1:
            raise NotFoundError(f"No one evaluation's id starts with {evaluation}; give the whole id.")
        return matches[0].id

    def _submit_subset(
        self, evaluation: EvaluationId, count: int | None, drop: str | Sequence[str], idempotency_key: str | None
    ) -> Subset:
        body = SubsetRequest.checked(count=count, drop=column_list(drop)).model_dump(exclude_defaults=True)
        path = f"evaluations/{self._run_id(evaluation)}/subsets"
        return self._call(Subset, "POST", path, json=body, headers=_key(idempotency_key))

    def _side(self, source: Source | DatasetInfo, part: str, column: Columns, options: Options) -> SideRequest:
        if isinstance(source, str) and source.startswith("@"):
            source = self.dataset(source[1:])
        if isinstance(source, DatasetInfo):
            return SideRequest.checked(dataset=str(source.id), column=column_list(column))
        with as_file(source, part, column_list(column), options) as (filename, stream, columns):
            digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
            known = self._call(Page[DatasetInfo], "GET", "datasets", {"digest": digest}).items
            dataset = known[0] if known else self._store(filename, stream)
        return SideRequest.checked(dataset=str(dataset.id), column=columns, filename=plain_filename(filename))

    def _store(self, filename: str, stream: BinaryIO, name: str | None = None) -> DatasetInfo:
        files = {"file": (plain_filename(filename), stream)}
        return self._call(DatasetInfo, "POST", "datasets", files=files, data={"name": name} if name else None)

    def _call[Answer: Record](
        self, answer: type[Answer], method: str, path: str, query: dict[str, Any] | None = None, **content: Any
    ) -> Answer:
        response = self._connection.request(method, path, query, **content)
        try:
            return answer.model_validate_json(response.content)
        except ValueError:
            raise ServiceError(f"{self.url} does not answer as this Likewise expects; check LIKEWISE_URL.") from None

    def _every[Answer: Record](
        self, answer: type[Page[Answer]], path: str, query: dict[str, Any] | None = None
    ) -> Iterator[Answer]:
        query = {"limit": MAX_PAGE_SIZE} | (query or {})
        while True:
            page = self._call(answer, "GET", path, query)
            yield from page.items
            if page.next_cursor is None:
                return
            query["cursor"] = page.next_cursor


def _follow[Queued: (Evaluation, Subset)](
    poll: Callable[[], Queued], timeout: float | None, on_stage: OnStage
) -> Queued:
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while not (latest := poll()).has_ended:
        on_stage(latest.stage, latest.progress)
        if time.monotonic() > deadline:
            raise WaitTimeoutError(f"{type(latest).__name__} {latest.id} is still {latest.status} after {timeout:g} s.")
    if latest.status != "succeeded":
        raise EvaluationError(latest.error or f"{type(latest).__name__} {latest.id} was {latest.status}.")
    return latest


def _key(idempotency_key: str | None) -> dict[str, bytes]:
    return {"Idempotency-Key": (idempotency_key or str(uuid4())).encode()}


def _row_query(filters: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in filters.items() if value is not None}
    return RowQuery.checked(**given).model_dump(exclude_unset=True)


def _id(named: Evaluation | Subset | TokenInfo | GrantInfo | UUID | str) -> UUID:
    try:
        return UUID(str(getattr(named, "id", named)).strip())
    except ValueError:
        raise InputError(f"{named!r} is not an id, which looks like {UUID(int=0)}; lists show them.") from None


def _history_query(project: str | None, filters: dict[str, Any]) -> dict[str, Any]:
    """Tags and parameters may come as a mapping, or as `key=value` strings."""
    for name in ("tag", "parameter"):
        pairs = filters.pop(f"{name}s", None) or filters.get(name) or []
        if isinstance(pairs, Mapping):
            pairs = [
                f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in pairs.items()
            ]
        filters[name] = column_list(pairs)
    return HistoryQuery.checked(project=project, **filters).model_dump(mode="json", exclude_unset=True)
