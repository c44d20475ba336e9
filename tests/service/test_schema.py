import gzip
import json
from contextlib import closing
from uuid import UUID

import psycopg
import pytest
from alembic import command
from alembic.script import ScriptDirectory

from likewise.errors import ServiceError
from likewise.service.store import evaluations, outcomes, projects
from likewise.service.store.database import Caller, Database
from likewise.service.store.schema import alembic_config, migrate
from likewise.service.store.teams import find_team
from tests.service.save_database import SAVED, TEAM

REVISIONS = [script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()]


def holds(new, old):
    """Later releases may add fields, but must keep every stored one."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old, strict=True)) if isinstance(old, list) else new == old


def test_the_migrations_build_exactly_the_models(idle_cluster):
    with idle_cluster.database.engine.connect() as connection:
        command.check(alembic_config(connection))


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_saved_database_upgrades_with_its_results_intact(empty_database, revision):
    statements, answers = json.loads(gzip.decompress((SAVED / f"{revision}.json.gz").read_bytes()))
    with psycopg.connect(empty_database) as connection:
        connection.execute(statements)
    migrate(empty_database)
    with closing(Database(empty_database)) as database:
        with database.transaction() as session:
            caller = Caller(find_team(session, TEAM).id, "test")
        ids = [UUID(saved["evaluation"]["id"]) for saved in answers]
        with database.transaction_for(caller) as session:
            now = [
                {
                    "evaluation": evaluations.describe_with_result(session, run).model_dump(mode="json"),
                    "report": outcomes.load_report(session, run),
                    "evidence": [each.model_dump(mode="json") for each in outcomes.load_evidence(session, run)],
                    "difference": projects.compare_runs(session, ids[0], run).model_dump(mode="json"),
                }
                for run in ids
            ]
            board = projects.load_leaderboard(session, projects.find_project(session, "p"), by="coverage")
    assert holds(now, answers)
    assert {each.evaluation.id for each in board.standings} == set(ids)


def test_a_database_from_a_later_release_is_refused(empty_database):
    migrate(empty_database)
    with psycopg.connect(empty_database) as connection:
        connection.execute("UPDATE likewise_version SET version_num = '9999'")
    with pytest.raises(ServiceError, match="newer Likewise"):
        migrate(empty_database)
