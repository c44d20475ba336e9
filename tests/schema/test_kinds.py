import pytest

from likewise.schema.kinds import CLEANED_KINDS, LEAK, MOSTLY_EMPTY, failure_in, importance, verdict_of
from tests.report.results import make_finding


@pytest.mark.parametrize(
    ("shares", "verdict", "failure"),
    [
        ({}, "pass", None),
        ({"loops": 1.0}, "review", None),
        ({"empty_rows": 0.5}, "review", None),
        ({"empty_rows": 0.51}, "fail", MOSTLY_EMPTY),
        ({"empty_rows": 0.9, "near_copies": 0.0}, "fail", LEAK),
    ],
)
def test_the_verdict_and_its_cause_follow_from_the_kinds(shares, verdict, failure):
    findings = [make_finding(kind, share=share) for kind, share in shares.items()]
    assert (verdict_of(findings), failure_in(findings)) == (verdict, failure)


def test_privacy_comes_first_and_then_the_larger_effect():
    shares = {"loops": 0.2, "off_topic": 0.4, "copied_spans": 0.01}
    findings = sorted((make_finding(kind, share=share) for kind, share in shares.items()), key=importance)
    assert [finding.kind for finding in findings] == ["copied_spans", "off_topic", "loops"]


def test_clean_gives_leaks_first_and_then_follows_the_checks():
    assert CLEANED_KINDS[0] == "copied_rows"
    assert CLEANED_KINDS[-4:] == ("empty_rows", "loops", "model_debris", "repeated_rows")
