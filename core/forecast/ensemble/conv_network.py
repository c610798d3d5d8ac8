"""A small 1-D convolutional network over an airing's recent ratings and buzz.

Layers: convolution of width 3, ReLU, average pooling of width 2, concatenation with the airing's
other features, a dense ReLU layer, and a linear output.
"""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray
from daypart.core.job import JobContext

KERNEL_WIDTH = 3
FILTER_COUNT = 6
HIDDEN_UNITS = 48
BATCH_SIZE = 256
EPOCH_COUNT = 7
MAX_STEPS = 600
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.3


@dataclass(frozen=True)
class ConvNetwork:
    kernel: AnyFloatArray
    kernel_bias: AnyFloatArray
    dense: AnyFloatArray
    dense_bias: AnyFloatArray
    output: AnyFloatArray
    skip_weights: AnyFloatArray
    """Weights of a linear skip connection from the features to the output."""

    def predict(self, sequences: AnyFloatArray, features: AnyFloatArray) -> AnyFloatArray:
        """Predict residuals from `sequences` (airings, steps, series) and `features` (airings,
        features).
        """
        return self._run_forward_pass(extract_windows(sequences), features)[-1]

    def _run_forward_pass(
        self, windows: AnyFloatArray, features: AnyFloatArray
    ) -> tuple[AnyFloatArray, AnyFloatArray, AnyFloatArray, AnyFloatArray]:
        sample_count, steps, window_size = windows.shape
        feature_maps = np.maximum(
            windows.reshape(-1, window_size) @ self.kernel + self.kernel_bias, 0
        )
        pairs = feature_maps.reshape(-1, 2 * FILTER_COUNT)
        pooled = (pairs[:, :FILTER_COUNT] + pairs[:, FILTER_COUNT:]).reshape(
            sample_count, steps // 2 * FILTER_COUNT
        ) / 2
        dense_input = np.hstack([pooled, features])
        hidden = np.maximum(dense_input @ self.dense + self.dense_bias, 0)
        return (
            feature_maps,
            dense_input,
            hidden,
            hidden @ self.output + features @ self.skip_weights,
        )

    def compute_gradients(
        self,
        windows: AnyFloatArray,
        features: AnyFloatArray,
        target: AnyFloatArray,
    ) -> list[AnyFloatArray]:
        """Return the gradient of half the mean squared error, one array per field."""
        feature_maps, dense_input, hidden, predicted = self._run_forward_pass(windows, features)
        error = (predicted - target) / len(target)
        d_hidden = error[:, None] * self.output * (hidden > 0)
        d_pooled = d_hidden @ self.dense[: -features.shape[1]].T
        d_feature_maps = np.repeat(d_pooled.reshape(-1, FILTER_COUNT) / 2, 2, axis=0) * (
            feature_maps > 0
        )
        return [
            windows.reshape(len(feature_maps), -1).T @ d_feature_maps,
            d_feature_maps.sum(axis=0),
            dense_input.T @ d_hidden,
            d_hidden.sum(axis=0),
            error @ hidden,
            error @ features,
        ]


def extract_windows(sequences: AnyFloatArray) -> AnyFloatArray:
    """Concatenate each sliding window of `KERNEL_WIDTH` steps along the last axis."""
    steps = sequences.shape[1] - KERNEL_WIDTH + 1
    return np.concatenate([sequences[:, n : n + steps] for n in range(KERNEL_WIDTH)], axis=2)


def fit_network(
    sequences: AnyFloatArray,
    features: AnyFloatArray,
    target: AnyFloatArray,
    weight: AnyFloatArray,
    rng: np.random.Generator,
    job: JobContext,
) -> ConvNetwork:
    """Train with AdamW, on batches drawn in proportion to `weight`.

    The output weights start at zero, so the initial prediction is 0.
    """
    probability = weight / weight.sum(dtype=float)
    step_count = min(max(EPOCH_COUNT * int(np.count_nonzero(weight)) // BATCH_SIZE, 60), MAX_STEPS)
    batches = rng.choice(len(target), (step_count, BATCH_SIZE), p=probability / probability.sum())
    target_scale = float(target[batches].std()) or 1.0
    target = (target / target_scale).astype(np.float32)
    _, steps, window_size = extract_windows(sequences[:1]).shape
    input_size = steps // 2 * FILTER_COUNT + features.shape[1]
    initial_arrays = [
        rng.normal(0, 1.0, (window_size, FILTER_COUNT)),
        np.zeros(FILTER_COUNT),
        rng.normal(0, 0.5 * input_size**-0.5, (input_size, HIDDEN_UNITS)),
        np.zeros(HIDDEN_UNITS),
        np.zeros(HIDDEN_UNITS),
        np.zeros(features.shape[1]),
    ]
    # The network's arrays are views of one vector, which Adam updates in place.
    parameters = np.concatenate(initial_arrays, axis=None, dtype=np.float32)
    views = np.split(parameters, np.cumsum([value.size for value in initial_arrays])[:-1])
    network = ConvNetwork(
        *(view.reshape(initial.shape) for view, initial in zip(views, initial_arrays, strict=True))
    )
    first_moment, second_moment = np.zeros_like(parameters), np.zeros_like(parameters)
    for step, batch in enumerate(batches, 1):
        job.raise_if_cancelled()
        gradients = network.compute_gradients(
            extract_windows(sequences[batch]), features[batch], target[batch]
        )
        gradient = np.concatenate(gradients, axis=None)
        first_moment = 0.9 * first_moment + 0.1 * gradient
        second_moment = 0.99 * second_moment + 0.01 * gradient**2
        update = first_moment / (1 - 0.9**step) / (np.sqrt(second_moment / (1 - 0.99**step)) + 1e-6)
        parameters -= (
            LEARNING_RATE
            * min(1, 1.5 - 1.5 * step / step_count)
            * (update + WEIGHT_DECAY * parameters)
        )
    network.output[:] *= target_scale
    network.skip_weights[:] *= target_scale
    return network
