"""The callback in a real `fit`."""

import signal

import keras
import numpy as np
import pytest

from tuner_oracle import _stop
from tuner_oracle.keras import TunerCallback

X = np.random.default_rng(0).normal(size=(16, 3)).astype("float32")
Y = X.sum(axis=1, keepdims=True)


@pytest.fixture(autouse=True)
def fresh_signals(monkeypatch):
    monkeypatch.setattr(_stop, "_is_listening", False)
    monkeypatch.setattr(_stop, "_is_requested", False)
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


class WithoutConfig(keras.Model):
    def __init__(self, unserializable):
        super().__init__()
        self.dense = keras.layers.Dense(1)

    def call(self, x):
        return self.dense(x)


def built():
    return keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])


def unbuilt():
    return keras.Sequential([keras.layers.Dense(1)])


def subclassed():
    return WithoutConfig(object())


def compiled(make=built):
    keras.utils.set_random_seed(0)
    model = make()
    model.compile(keras.optimizers.Adam(0.05), "mse")
    return model


def fit(model, epochs, *callbacks, **options):
    callbacks = [*callbacks, TunerCallback(**options)]
    return model.fit(X, Y, batch_size=4, epochs=epochs, shuffle=False, verbose=0, callbacks=callbacks).history


def scores(*values):
    return keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: logs.update(score=values[epoch]))


def checkpoint(attempt, step):
    return attempt.checkpoints / attempt.lines()[step - 1]["checkpoint"]


def curve(lines):
    return [(line["step"], line["loss"]) for line in lines]


def weights(model):
    return [array.tolist() for array in model.get_weights()]


def test_outside_the_tuner_fit_is_left_alone():
    assert len(fit(compiled(), 2)["loss"]) == 2
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("make", [built, unbuilt, subclassed])
def test_a_resumed_fit_goes_on_exactly_as_an_unbroken_one(start_attempt, make):
    first = start_attempt()
    history = fit(compiled(make), 4)
    second = start_attempt(resume_from=checkpoint(first, 2), resume_step=2)
    assert fit(compiled(make), 4) == history
    assert curve(second.lines()) == curve(first.lines()[2:]) == list(zip([3, 4], history["loss"][2:]))


@pytest.mark.parametrize("step", [2, 3, 4])
def test_fit_ends_with_the_best_weights_even_if_an_earlier_attempt_found_them(start_attempt, step):
    first, model = start_attempt(objective="score", goal="maximize"), compiled()
    history = fit(model, 4, scores(1, 5, 5, np.inf))
    best = weights(keras.saving.load_model(checkpoint(first, 2) / "model.keras"))
    assert weights(model) == best
    start_attempt(resume_from=checkpoint(first, step), resume_step=step)
    model = compiled()
    assert fit(model, 4, scores(1, 5, 5, np.inf)) == history
    assert weights(model) == best


@pytest.mark.parametrize("step", [1, 2, 3])
def test_steps_count_on_through_a_second_fit_and_either_resumes(start_attempt, step):
    def train():
        fit(model := compiled(), 2)
        model.compile(keras.optimizers.SGD(0.01, momentum=0.9), "mse")
        fit(model, 2)

    first = start_attempt()
    train()
    second = start_attempt(resume_from=checkpoint(first, step), resume_step=step)
    train()
    assert [line["step"] for line in first.lines()] == [1, 2, 3, 4]
    assert curve(second.lines()) == curve(first.lines()[step:])


def test_sparse_checkpoints_include_the_best_and_the_last_epoch(start_attempt):
    attempt = start_attempt(objective="score", goal="minimize")
    fit(compiled(), 7, scores(3, 4, 2, 5, 5, 5, 5), checkpoint_every=5)
    assert [line["step"] for line in attempt.lines() if "checkpoint" in line] == [1, 3, 5, 7]


def test_an_epoch_that_sigterm_cuts_short_leaves_no_trace(start_attempt):
    attempt, model = start_attempt(objective="loss", goal="minimize"), compiled()

    def interrupt(batch, logs):
        if len(attempt.lines()) == 2 and batch == 1:
            signal.raise_signal(signal.SIGTERM)

    fit(model, 5, keras.callbacks.LambdaCallback(on_train_batch_begin=interrupt))
    assert int(model.optimizer.iterations) == 2 * 4 + 2
    assert [line["step"] for line in attempt.lines()] == [1, 2]
    assert len(list(attempt.checkpoints.iterdir())) == 2
    assert weights(model) == weights(keras.saving.load_model(checkpoint(attempt, 2) / "model.keras"))
    # An evaluation after `fit` must not be cut short too.
    assert model.evaluate(X, Y, batch_size=4, verbose=0) == pytest.approx(np.mean((model(X).numpy() - Y) ** 2))
