"""Prometheus metrics for the whole service. They name no team, project or run."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy import func, select

from likewise.service.store.database import Database
from likewise.service.store.models import Counter, Job
from likewise.service.store.workers import count_workers

COUNTERS = {
    "evaluations": ("status", "Evaluations that have ended."),
    "subsets": ("status", "Jobs to clean or select that have ended."),
    "job_failures": ("cause", "Tries at a job that failed."),
    "stage_seconds": ("stage", "Time that finished jobs spent in each stage."),
    "cache_lookups": ("outcome", "Windows of text looked up in the embedding cache."),
}


@dataclass(frozen=True)
class ServiceMetrics:
    database: Database

    def collect(self) -> Iterator[Metric]:
        with self.database.transaction() as session:
            counts = dict(session.execute(select(Job.state, func.count()).group_by(Job.state)).all())
            age = session.scalar(
                select(func.extract("epoch", func.now() - func.min(Job.due_at))).where(Job.state == "queued")
            )
            workers = count_workers(session)
            totals = session.scalars(select(Counter)).all()

        depth = GaugeMetricFamily("likewise_jobs", "Jobs and shards that have not ended.", labels=["state"])
        for state in ("queued", "running", "split"):
            depth.add_metric([state], counts.get(state, 0))
        yield depth
        yield GaugeMetricFamily(
            "likewise_queue_age_seconds", "The longest wait of a queued job.", max(0, float(age or 0))
        )
        yield GaugeMetricFamily("likewise_workers", "Workers that are alive.", workers)
        for name, (label, meaning) in COUNTERS.items():
            family = CounterMetricFamily(f"likewise_{name}", meaning, labels=[label])
            for counter in totals:
                if counter.name == name:
                    family.add_metric([counter.label], counter.total)
            yield family
