"""A backtest result together with the hash of the project data that it was computed from."""

from dataclasses import dataclass

from daypart.core.forecast.evaluation.metrics import BacktestResult
from daypart.core.project.project import Project
from daypart.core.services.training import compute_input_hash, compute_target_hash


@dataclass(frozen=True, eq=False)
class BacktestRecord:
    input_hash: str
    result: BacktestResult

    def matches_target(self, project: Project) -> bool:
        """Return whether the result is for the channel and audience of `project`."""
        return self.input_hash.startswith(compute_target_hash(project))

    def is_stale(self, project: Project) -> bool:
        """Return whether any training input of `project` has changed since the backtest."""
        return self.input_hash != compute_input_hash(project)


def decode_backtest_record(input_hash: str, data: bytes) -> BacktestRecord | None:
    """Decode the output of `BacktestResult.to_bytes`. Return None if `data` is invalid."""
    result = BacktestResult.from_bytes(data)
    return BacktestRecord(input_hash, result) if result else None
