"""One epoch of backpropagation and Adam, compiled.

The weights are one matrix with a column for each hidden unit. It has a row for each input, the last of which
is always 1, and then a row for each output. Unit UNITS is always 1 too, so its column is the outputs' biases.
"""

from math import factorial
from typing import NamedTuple

import numpy as np

from fslib.models.product import WIDTH, multiply, multiply_narrow
from fslib.selectors.core.jit import compiled

UNITS = 100
BATCH = 200
_RATE = 1e-3
_BETA_1 = 0.9
_BETA_2 = 0.999
_EPSILON = 1e-8
# Processors are slow on numbers near underflow. A moment under 1e-30, or e^-40, moves no weight.
_TINY = 1e-30
_FAR = 40.0
_SERIES = tuple(1 / factorial(power) for power in range(8, -1, -1))


class Adam(NamedTuple):
    weights: np.ndarray
    gradient: np.ndarray  # summed over a batch
    mean: np.ndarray
    square: np.ndarray


class Batch(NamedTuple):
    """Room for BATCH rows."""

    inputs: np.ndarray
    hidden: np.ndarray
    last: np.ndarray  # the outputs' weights, with a row for each hidden unit
    outputs: np.ndarray
    by_class: np.ndarray  # a row for each class: outputs, then probabilities, then the loss's derivative
    by_row: np.ndarray  # the largest output, and the sum of exponentials
    deltas: np.ndarray  # the loss's derivative in the hidden units


@compiled
def _forward(inputs: np.ndarray, weights: np.ndarray, room: Batch) -> None:
    zero = weights.dtype.type(0)
    last = weights[inputs.shape[1] :]
    hidden = room.hidden
    multiply(inputs, weights, hidden)
    for row in range(len(inputs)):
        for unit in range(WIDTH):
            hidden[row, unit] = max(hidden[row, unit], zero)
    if len(last) == 1:  # for two classes. With the first one's output at 0, softmax is the logistic function
        for row in range(len(inputs)):
            total = zero
            for unit in range(WIDTH):
                total += hidden[row, unit] * last[0, unit]
            room.by_class[0, row] = zero
            room.by_class[1, row] = total
        return
    for label in range(len(last)):
        for unit in range(WIDTH):
            room.last[unit, label] = last[label, unit]
    multiply_narrow(hidden[:, : UNITS + 1], room.last, room.outputs, len(inputs))
    for label in range(len(last)):
        for row in range(len(inputs)):
            room.by_class[label, row] = room.outputs[row, label]


@compiled
def _exp(x: float) -> float:
    """For x from -_FAR to 0, by its series at x / 256. The C library's would not use vectors."""
    small = x / 256
    total = 0.0
    for coefficient in _SERIES:
        total = total * small + coefficient
    return (total**16) ** 16


@compiled
def _softmax(scores: np.ndarray, top: np.ndarray, total: np.ndarray) -> None:
    """Of each column."""
    for row in range(len(top)):
        top[row] = scores[0, row]
        total[row] = 0
    for label in range(1, len(scores)):
        for row in range(len(top)):
            top[row] = max(top[row], scores[label, row])
    for label in range(len(scores)):
        for row in range(len(top)):
            scores[label, row] = _exp(max(np.float64(scores[label, row] - top[row]), -_FAR))
            total[row] += scores[label, row]
    for label in range(len(scores)):
        for row in range(len(top)):
            scores[label, row] /= total[row]


@compiled
def _to_errors(probabilities: np.ndarray, y: np.ndarray, rows: np.ndarray) -> float:
    """Subtract the truth, and return the summed log loss."""
    eps = np.float64(np.finfo(probabilities.dtype).eps)
    loss = 0.0
    likelihood = 1.0
    for at, row in enumerate(rows):
        likelihood *= min(max(np.float64(probabilities[y[row], at]), eps), 1 - eps)
        probabilities[y[row], at] -= 1
        if likelihood < 1e-200:  # one logarithm serves many rows
            loss = loss - np.log(likelihood)
            likelihood = 1.0
    return loss - np.log(likelihood)


@compiled
def _backward(inputs: np.ndarray, room: Batch, adam: Adam) -> None:
    hidden = room.hidden
    deltas = room.deltas
    zero = hidden.dtype.type(0)
    n_inputs = inputs.shape[1]
    errors = room.by_class[n_inputs - len(adam.weights) :, : len(inputs)]
    multiply(errors, hidden, adam.gradient[n_inputs:])
    multiply(errors.T, adam.weights[n_inputs:], deltas)
    for row in range(len(inputs)):
        for unit in range(WIDTH):
            deltas[row, unit] = deltas[row, unit] if hidden[row, unit] > 0 else zero
    multiply(inputs.T, deltas, adam.gradient)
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
    loss = 0.0
    n_batches = -(-len(order) // BATCH)
    for batch in range(n_batches):
        rows = order[batch * BATCH : (batch + 1) * BATCH]
        inputs = room.inputs[: len(rows)]
        for at, row in enumerate(rows):
            source = X[row]
            copy = inputs[at]
            for column in range(len(source)):
                copy[column] = source[column]
        _forward(inputs, adam.weights, room)
        _softmax(room.by_class, room.by_row[0, : len(rows)], room.by_row[1])
        loss += _to_errors(room.by_class, y, rows)
        _backward(inputs, room, adam)
        _update(adam, done * n_batches + batch + 1, len(rows))
    return loss / len(order)
