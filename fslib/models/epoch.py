"""One epoch of backpropagation and Adam, compiled.

The weights are one matrix with a column for each hidden unit. It has a row for each input, the last of which
is always 1, and then a row for each output. Unit UNITS is always 1 too, so its column is the outputs' biases.
"""

from typing import NamedTuple

import numpy as np

from fslib.models.product import WIDTH, multiply
from fslib.selectors.core.jit import compiled

UNITS, BATCH = 100, 200
_RATE, _BETA_1, _BETA_2, _EPSILON = 1e-3, 0.9, 0.999, 1e-8
# Processors are slow on numbers near underflow. A moment under 1e-30, or e^-40, moves no weight.
_TINY, _FAR = 1e-30, 40.0


class Adam(NamedTuple):
    weights: np.ndarray
    gradient: np.ndarray  # summed over a batch
    mean: np.ndarray
    square: np.ndarray


class Batch(NamedTuple):
    """Room for BATCH rows."""

    inputs: np.ndarray
    hidden: np.ndarray
    outputs: np.ndarray  # and then the loss's derivative in them
    blame: np.ndarray  # its derivative in the hidden units


@compiled
def _forward(inputs: np.ndarray, weights: np.ndarray, hidden: np.ndarray, outputs: np.ndarray) -> None:
    zero, last = weights.dtype.type(0), weights[inputs.shape[1] :]
    multiply(inputs, weights, hidden)
    for row in range(len(inputs)):
        for unit in range(WIDTH):
            hidden[row, unit] = max(hidden[row, unit], zero)
    for row in range(len(inputs)):
        for output in range(len(last)):
            total = zero
            for unit in range(WIDTH):
                total += hidden[row, unit] * last[output, unit]
            outputs[row, output] = total


@compiled
def _softmax(scores: np.ndarray) -> None:
    real = scores.dtype.type
    top, total = scores[0], real(0)
    for at in range(len(scores)):
        top = max(top, scores[at])
    for at in range(len(scores)):
        scores[at] = np.exp(max(scores[at] - top, real(-_FAR)))
        total += scores[at]
    share = real(1) / total
    for at in range(len(scores)):
        scores[at] *= share


@compiled
def _to_errors(outputs: np.ndarray, y: np.ndarray, rows: np.ndarray) -> float:
    """Turn outputs into probabilities less the truth, and return the summed log loss."""
    real, eps, loss = outputs.dtype.type, np.finfo(outputs.dtype).eps, 0.0
    for at, row in enumerate(rows):
        scores, label = outputs[at], y[row]
        if len(scores) == 1:  # the logistic function, for two classes
            positive = real(1) / (real(1) + np.exp(min(-scores[0], real(_FAR))))
            right, scores[0] = positive if label else real(1) - positive, positive - real(label)
        else:
            _softmax(scores)
            right = scores[label]
            scores[label] -= real(1)
        loss -= np.log(min(max(right, eps), real(1) - eps))
    return loss


@compiled
def _backward(
    inputs: np.ndarray, hidden: np.ndarray, errors: np.ndarray, blame: np.ndarray, adam: Adam
) -> None:
    zero, n_inputs = hidden.dtype.type(0), inputs.shape[1]
    multiply(errors.T, hidden, adam.gradient[n_inputs:])
    multiply(errors, adam.weights[n_inputs:], blame)
    for row in range(len(inputs)):
        for unit in range(WIDTH):
            blame[row, unit] = blame[row, unit] if hidden[row, unit] > 0 else zero
    multiply(inputs.T, blame, adam.gradient)
    adam.gradient[:n_inputs, UNITS] = zero


@compiled
def _update(adam: Adam, step: int, n_rows: int) -> None:
    weights, gradient, mean, square = adam
    real = weights.dtype.type
    rate = real(_RATE * np.sqrt(1 - _BETA_2**step) / (1 - _BETA_1**step))
    for row in range(len(weights)):
        for unit in range(WIDTH):
            g = gradient[row, unit] / real(n_rows)
            m = real(_BETA_1) * mean[row, unit] + real(1 - _BETA_1) * g
            v = real(_BETA_2) * square[row, unit] + real(1 - _BETA_2) * g * g
            mean[row, unit] = m if abs(m) > real(_TINY) else real(0)
            square[row, unit] = v if v > real(_TINY) else real(0)
            weights[row, unit] -= rate * m / (np.sqrt(v) + real(_EPSILON))


@compiled
def epoch(X: np.ndarray, y: np.ndarray, order: np.ndarray, adam: Adam, room: Batch, done: int) -> float:
    """Train on the rows in this order, after ``done`` earlier epochs, and return their mean loss."""
    loss, n_batches = 0.0, -(-len(order) // BATCH)
    for batch in range(n_batches):
        rows = order[batch * BATCH : (batch + 1) * BATCH]
        inputs, outputs = room.inputs[: len(rows)], room.outputs[: len(rows)]
        for at, row in enumerate(rows):
            source, copy = X[row], inputs[at]
            for column in range(len(source)):
                copy[column] = source[column]
        _forward(inputs, adam.weights, room.hidden, outputs)
        loss += _to_errors(outputs, y, rows)
        _backward(inputs, room.hidden, outputs, room.blame, adam)
        _update(adam, done * n_batches + batch + 1, len(rows))
    return loss / len(order)
