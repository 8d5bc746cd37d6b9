"""What a request needs that a folder lacks, as jobs for the workers."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from fslib.errors import InputError
from fslib.evaluation.methods import METHODS, Method
from fslib.models import Model
from fslib.study.experiment import StudyFold, baseline, folds_of
from fslib.study.jobs import Job
from fslib.study.manifest import DatasetRecord, Manifest
from fslib.study.protocol import Protocol
from fslib.study.store import KEYS
from fslib.study.table_cache import TableCache


class Plan:
    def __init__(
        self,
        protocol: Protocol,
        datasets: dict[str, DatasetRecord],
        cache: TableCache,
        methods: dict[str, Method],
    ) -> None:
        self.protocol = protocol
        self.datasets = datasets
        self.methods = methods
        # Jobs come table by table, so one table's folds are enough to remember.
        self.folds_of = lru_cache(1)(lambda key: folds_of(cache.get(key), protocol))

    def selecting(self, stored: pd.DataFrame) -> list[Job]:
        done = set(zip(stored["dataset"], stored["fold"], stored["method"], strict=True))
        jobs = []
        for key, number, record in self.places():
            todo = [
                method
                for name, method in self.methods.items()
                if self.sizes(method, record) and (key, number, name) not in done
            ]
            jobs += self._job(key, number, StudyFold.selections, todo)
        return jobs

    def scoring(self, model: Model, selections: pd.DataFrame, stored: pd.DataFrame) -> list[Job]:
        fields = KEYS["selections"]
        jobs = []
        done = set(stored.loc[stored["classifier"] == model.name, fields].itertuples(index=False, name=None))
        by_fold = dict(iter(selections[selections["method"].isin(self.methods)].groupby(["dataset", "fold"])))
        for key, number, record in self.places():
            picked = by_fold[key, number].to_dict("records") if (key, number) in by_fold else []
            wanted = [baseline(key, number), *picked] if record.task in model.build else []
            todo = [row for row in wanted if tuple(row[field] for field in fields) not in done]
            jobs += self._job(key, number, StudyFold.results, model, todo)
        return jobs

    def check_by_picks(self, manifest: Manifest, stored: pd.DataFrame) -> None:
        """Make a format 1 run's picks again, where nothing else shows that they still hold.

        It has no hash of headers, it hashed fslib's own classes with fslib's source, and on a table with
        categories it has wrong picks for plug-ins that give no ranking.
        """
        plugins = {name: method for name, method in self.methods.items() if method.source_hash}
        unhashed = {
            name: method for name, method in plugins.items() if manifest.plugins[name] != method.source_hash
        }
        at_hand = {name: method for name, method in METHODS.items() if name not in manifest.plugins} | plugins
        for key, now in self.datasets.items():
            record = manifest.datasets[key]
            rows = stored[stored["dataset"] == key]
            doubted = dict(unhashed)
            if not record.columns_sha256 and (record.is_file or self.folds_of(key)[0].table.categories):
                doubted = at_hand
            for (number, name), picks in rows[rows["method"].isin(doubted)].groupby(["fold", "method"]):
                again = {
                    row["size"]: set(row["columns"])
                    for row in self.folds_of(key)[number].selections([doubted[name]])
                }
                if any(set(row.columns) != again.get(row.size) for row in picks.itertuples()):
                    raise InputError(
                        f"What {name} picks from {key} has changed since it was run here, through the file's "
                        "headers, the plug-in's settings or a correction in fslib. Use another --out."
                    )
            if rows["method"].isin(at_hand).all():
                record.columns_sha256 = now.columns_sha256
        manifest.plugins |= {name: str(method.source_hash) for name, method in unhashed.items()}

    def places(self) -> list[tuple[str, int, DatasetRecord]]:
        return [
            (key, number, record)
            for key, record in self.datasets.items()
            for number in range(self.protocol.n_folds(record.meta["n_instances"]))
        ]

    def sizes(self, method: Method, record: DatasetRecord) -> list[str]:
        serves = record.task in method.build
        return list(self.protocol.sizes_for(method, record.meta["n_features"], record.task)) if serves else []

    def cost(self, key: str) -> int:
        """Of one fit on this dataset, roughly and in no unit."""
        meta = self.datasets[key].meta
        return (meta["n_instances"] + 200) * (meta["n_features"] + 100)

    def _job(self, key: str, number: int, work: Callable[..., Any], *arguments: Any) -> list[Job]:
        """None, if the last argument lists nothing to do."""
        cost = len(arguments[-1]) * self.cost(key)
        return [Job(lambda: partial(work, self.folds_of(key)[number], *arguments), cost)] if cost else []
