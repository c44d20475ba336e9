from contextlib import closing

import pytest
from sqlalchemy import func, select, update

from likewise.client.client import Client
from likewise.errors import EvaluationError
from likewise.readers.layout import could_be_row
from likewise.service.store.models import Evaluation, Outcome
from tests.readers.formats import delimited
from tests.service.conftest import REFERENCE, SYNTHETIC

ROW = ["cus_4Wv9tyx", "I can't pay for my diabetes pills"]


@pytest.mark.parametrize("name", [*ROW, "cant log in", "Why?", "OPS-17", "cus_WvtyxwDvuzKqLm", "我的卡被偷了", "a@b.c"])
def test_a_text_or_a_code_could_be_a_row(name):
    assert could_be_row(name)


@pytest.mark.parametrize("name", ["text", "Customer feedback", "Bewertung", "reply.text", "f1", "column 2", "评论"])
def test_a_name_could_not(name):
    assert not could_be_row(name)


def test_a_row_that_was_taken_for_a_header_is_hidden_from_viewers_and_goes_with_its_dataset(team, tmp_path):
    (tmp_path / "real.csv").write_text(delimited([ROW, *enumerate(REFERENCE)]))
    sides = tmp_path / "real.csv", SYNTHETIC
    run = team.score(*sides, header=True, column=ROW[1])
    subset = team.client.wait_for_subset(team.client.clean(run), timeout=300)
    with pytest.raises(EvaluationError, match=ROW[0]):
        team.score(*sides, header=True, column="absent")
    ids = [each.id for each in team.client.history(project="p")]
    with team.cluster.database.transaction() as session:
        # As earlier versions stored such runs, after a wrong guess.
        session.execute(update(Evaluation).where(Evaluation.id.in_(ids)).values(options={}))

    def seen_by(client):
        runs = [*client.history(project="p"), *map(client.get, ids), client.compare(run, run)]
        page = client.report(run) + "".join(each.model_dump_json() for each in runs)
        return [word in page for word in (ROW[0], "diabetes")]

    with closing(Client(team.cluster.url, team.cluster.token(team.name, "viewer"))) as viewer:
        assert (seen_by(team.client), seen_by(viewer)) == ([True, True], [False, False])
        hidden = viewer.get(run.id).result
        assert [ROW[0] in each.subset(subset).model_dump_json() for each in (team.client, viewer)] == [True, False]
    assert hidden.model_dump_json() == (
        run.result.model_dump_json().replace(ROW[1], "hidden column 1").replace(ROW[0], "hidden column 2")
    )

    team.client.delete_dataset(run.reference.dataset)
    assert (seen_by(team.client), team.client.get(run.id).result) == ([False, False], hidden)
    with team.cluster.database.transaction() as session:
        runs = select(func.concat(Evaluation.sides, Evaluation.error)).where(Evaluation.id.in_(ids))
        outcome = session.get(Outcome, run.id)
        stored = str([*session.scalars(runs), outcome.result, outcome.report])
    assert not any(word in stored for word in (ROW[0], "diabetes"))
