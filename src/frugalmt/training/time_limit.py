"""Fitting a stage's number of steps to a time limit, from the speed that it measures as it runs."""

import math

from frugalmt.training.checkpoint import TrainingHistory

_AVERAGING_WINDOW = 0.2  # The fraction of the training time so far over which a step's duration is averaged.


class TimeLimit:
    def __init__(self, seconds: float, max_step_count: int, validation_count: int) -> None:
        self._seconds, self._max_step_count, self._validation_count = seconds, max_step_count, validation_count
        self._previous: tuple[int, float] | None = None
        self._step_seconds: float | None = None

    def estimate_step_count(self, history: TrainingHistory) -> int:
        """Return the step at which time runs out. Call it after each chunk of steps."""
        previous, self._previous = self._previous, (history.step, history.seconds)
        if previous:
            chunk_seconds = history.seconds - previous[1]
            measured = chunk_seconds / (history.step - previous[0])
            decay = math.exp(-chunk_seconds / (_AVERAGING_WINDOW * history.seconds))
            self._step_seconds = decay * (self._step_seconds or measured) + (1 - decay) * measured
        # A process's first chunk includes initialization and compilation, so it is used only until there is another.
        step_seconds = self._step_seconds or history.seconds / history.step
        # Counting a validation as part of its chunk would shorten the schedule, which makes the next one due.
        validation_seconds = (history.elapsed_seconds - history.seconds) / len(history.curve)
        reserved_seconds = validation_seconds * max(0, self._validation_count + 1 - len(history.curve))
        training_seconds = self._seconds - history.elapsed_seconds - min(reserved_seconds, self._seconds / 4)
        return min(self._max_step_count, history.step + round(max(0, training_seconds) / step_seconds))
