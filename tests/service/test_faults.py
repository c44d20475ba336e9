from benchmarks.faults import run_trial


def test_every_accepted_job_ends_once_and_rightly_whatever_breaks(tmp_path):
    outcome = run_trial(tmp_path, jobs_per_fault=1, lease_seconds=3)
    assert outcome["problems"] == []
    assert [outcome[name] for name in ("lost", "finished twice", "stored twice", "unlike the library's")] == [0] * 4
    assert min(outcome["to clean"], outcome["to select"]) >= 5
    assert outcome["failed"] == 3
    assert outcome["succeeded"] > 15
    assert outcome["leases expired"] >= 7
