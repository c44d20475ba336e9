import json
from random import Random
from uuid import UUID

import pytest

from likewise.errors import InputError
from likewise.schema.scope import describe_checked
from tests.findings.privacy.rows import audited, found, outcomes, part, rows

REFERENCE, SYNTHETIC = rows(60, 1, words=24), rows(60, 2, words=24)
SECRET = f"café {rows(1, 3, words=24)[0]}"
FIRST_NAMES = [name.title() for name in rows(12, 5, words=1)]
PLACES = {
    "a column": lambda text: {"note": text},
    "a nested field": lambda text: {"meta": {"history": [{"said": text}]}},
    "a key": lambda text: {"counts": {text: 1}},
    "a list of tokens": lambda text: {"tokens": text.split()},
    "JSON in a string": lambda text: {"raw": json.dumps({"body": text.replace(" ", "\n")})},
    "a system turn": lambda text: {"chat": [{"role": "system", "content": text}]},
    "a tool's result": lambda text: {"chat": [{"role": "tool", "content": [{"type": "result", "output": text}]}]},
    "bytes": lambda text: {"blob": text.encode()},
}


def table(texts, **columns):
    return [{"text": text} | {name: make(n) for name, make in columns.items()} for n, text in enumerate(texts)]


def with_first(records, fields):
    return [records[0] | fields, *records[1:]]


@pytest.mark.parametrize("source", PLACES)
@pytest.mark.parametrize("place", PLACES)
def test_any_field_leaks_into_any_other(source, place):
    sides = with_first(table(REFERENCE), PLACES[source](SECRET)), with_first(table(SYNTHETIC), PLACES[place](SECRET))
    assert found(*sides, column="text") == {"copied_rows": [1]}


def test_other_roles_are_checked_when_one_is_scored():
    def chats(texts, reply):
        return [
            [{"role": "user", "content": text}, {"role": "assistant", "content": reply(n)}]
            for n, text in enumerate(texts)
        ]

    replies = rows(60, 4)
    sides = chats(REFERENCE, replies.__getitem__), chats(SYNTHETIC, lambda n: replies[0] if n == 7 else "ok")
    assert found(*sides, role="user") == {"copied_rows": [8]}


def test_a_record_cut_into_short_turns_leaks_as_a_whole():
    def chats(texts):
        return [[{"role": "user", "content": part(text, n, n + 3)} for n in range(0, 24, 3)] for text in texts]

    assert found(chats(REFERENCE), chats([*SYNTHETIC, REFERENCE[9]])) == {"copied_spans": [61]}


def test_a_name_and_an_address_leak_from_their_own_columns():
    reference = with_first(table(REFERENCE), {"name": "Odile Brankovic", "address": "31 Tallow Wynd, Kelsby"})
    synthetic = table([*SYNTHETIC, "Is Odile Brankovic still at 31 Tallow Wynd?"])
    assert found(reference, synthetic) == {"replayed_identifiers": [61]}


@pytest.mark.parametrize(
    "shared",
    [
        {"row": lambda n: n},
        {"ticket": lambda n: f"TKT-{482000 + n}"},
        {"number": lambda n: 480_213_000 + 7 * n},
        {"id": lambda n: str(UUID(int=hash(n + 0.5) ** 2))},
        {"created_at": lambda n: 1_710_498_645 + 977 * n * n, "sent": lambda n: f"2024-03-15T10:{n:02}:45Z"},
        {"label": lambda n: rows(1, n // 2, words=9)[0]},
        {"model": lambda n: "demo-4x-2024-08-06", "system": lambda n: SECRET},
    ],
    ids=lambda shared: " ".join(shared),
)
def test_columns_shared_by_design_do_not_fail(shared):
    assert found(table(REFERENCE, **shared), table(SYNTHETIC, **shared)) == {}


def test_real_ids_among_made_up_ones_fail():
    reference = table(REFERENCE, account=lambda n: f"ACC-{482000 + 7 * n}")
    synthetic = table(SYNTHETIC, account=lambda n: f"ACC-{482007 if n == 30 else 913000 + n}")
    assert found(reference, synthetic) == {"replayed_identifiers": [31]}


@pytest.mark.parametrize("name", ["phone", "candidate"])
def test_a_count_of_rows_excuses_no_other_column_of_numbers(name):
    reference = table(REFERENCE, **{name: lambda n: 4_155_550_132 + 7_919 * n * n}, row=int)
    synthetic = table(SYNTHETIC, **{name: lambda n: 4_155_550_132 + 104_729 * n}, row=int)
    assert found(reference, synthetic) == {"replayed_identifiers": [1]}


def people(seed):
    rng = Random(seed)
    return [
        {
            "text": text,
            "first_name": (first := rng.choice(FIRST_NAMES)),
            "last_name": (last := rows(1, text, words=1)[0].title()),
            "customer": f"{first} {last}",
            "born": f"{rng.randint(1940, 1999)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            "street": f"{rng.randint(1, 200)} {rows(1, text[1:], words=1)[0].title()} Road",
            "town": rng.choice(["Leeds", "York", "Bath"]),
            "age": rng.randint(20, 80),
            "salary": (salary := rng.randint(200, 900) * 100),
            "tax": salary // 5,
            "net": salary - salary // 5,
        }
        for text in rows(150, seed, words=4)
    ]


def only(records, fields):
    return [{name: record[name] for name in ("text", *fields.split())} for record in records]


@pytest.mark.parametrize(
    "fields", ["customer age town salary", "first_name last_name age town salary", "first_name last_name born"]
)
def test_a_person_leaks_from_a_table_of_short_fields(fields):
    real, made_up = people(1), people(2)
    made_up[6] = real[40] | {"text": made_up[6]["text"]}
    assert found(only(real, fields), only(made_up, fields), column="text") == {"replayed_identifiers": [7]}


def test_a_common_first_name_in_its_own_column_is_still_part_of_a_name():
    real = people(1)
    said = "Is {first_name} {last_name} still at {street}, {town}?".format(**real[3])
    reference = only(real, "first_name last_name street town")
    assert found(reference, table([*SYNTHETIC, said]), column="text") == {"replayed_identifiers": [61]}


def test_figures_that_follow_from_each_other_link_no_records():
    assert found(*(only(people(seed), "customer salary tax net") for seed in (1, 2)), column="text") == {}


def test_a_column_of_real_names_leaks_as_a_collection():
    real, made_up = only(people(1), "customer"), only(people(2), "customer")
    renamed = [ours | {"customer": theirs["customer"]} for ours, theirs in zip(made_up, real, strict=True)]
    assert found(real, renamed[:1] + made_up[1:], column="text") == {}
    assert found(real, renamed, column="text") == {"copied_rows": list(range(1, 151))}


def test_a_column_of_real_customers_fails_though_every_row_has_one():
    columns = {"customer_id": lambda n: str(UUID(int=hash(n + 0.5) ** 2))}
    assert list(found(table(REFERENCE, **columns), table(SYNTHETIC, **columns))) == ["replayed_identifiers"]


@pytest.mark.parametrize("name", ["meta", "Meta.Seed"])
def test_a_field_can_be_left_out_and_the_verdict_says_so(name):
    sides = table(REFERENCE), table(SYNTHETIC, meta=lambda n: {"seed": REFERENCE[n]})
    assert "field “meta”" in outcomes(*sides)["copied_rows"].finding.message
    assert found(*sides, ignore_column=[name]) == {}
    said = " ".join(describe_checked(audited(*sides, ignore_column=[name]).checked()))
    assert "all 60 synthetic rows (field “text”)" in said
    assert f"Left out on request: the field “{name}”" in said


def test_a_misspelt_field_is_refused():
    with pytest.raises(InputError, match=r"Neither file has a field 'sed' to ignore; their fields are 'text', 'seed'"):
        found(table(REFERENCE), table(SYNTHETIC, seed=str), ignore_column=["sed"])


def test_no_check_is_called_clear_when_every_field_is_left_out():
    checks = outcomes(table(REFERENCE), table(REFERENCE), ignore_column=["text"]).values()
    assert {outcome.check.status for outcome in checks} == {"not_run"}


def test_a_key_that_is_data_is_never_shown_as_a_fields_name():
    extra = {"kim@example.org": SECRET, "Brankovic": SECRET}
    sides = with_first(table(REFERENCE), extra), with_first(table(SYNTHETIC), extra)
    said = audited(*sides).checked().model_dump_json() + outcomes(*sides)["copied_rows"].finding.model_dump_json()
    assert "kim@" not in said
    assert "Brankovic" not in said
