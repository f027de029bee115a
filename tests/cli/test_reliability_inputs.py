"""Inputs of `reliability` that are ordinary, but easy to get wrong."""

import numpy as np
from program import refusal, run_json

FILES = ["reliability", "--train", "train.npy", "--labels", "labels.npy", "--test", "test.npy"]


def test_a_far_row_leaves_the_other_variances_alone(rng):
    train, test = rng.normal(size=(80, 3)), rng.normal(size=(6, 3))
    np.save("train.npy", train)
    np.save("labels.npy", np.sin(train[:, 0]) + 0.1 * rng.normal(size=80))
    variances = []
    for value in 0, 1e9:
        test[3, 1] = value
        np.save("test.npy", test)
        variances.append(np.delete(run_json(*FILES, "--method", "gp")["variance"], 3))
    np.testing.assert_allclose(*variances, rtol=1e-6)


def test_one_sigmoid_column_predicts_two_classes(rng):
    train, test = rng.normal(size=(80, 3)), rng.normal(size=(20, 3))
    np.save("train.npy", train)
    np.save("test.npy", test)
    np.save("labels.npy", (train[:, 0] > 0).astype(int))
    results = []
    for predictions in 1 / (1 + np.exp(-test[:, 1])), (test[:, 1] > 0).astype(int):
        np.save("predictions.npy", predictions)
        results.append(run_json(*FILES, "--predictions", "predictions.npy"))
    assert results[0] == results[1]


def test_columns_pair_by_heading_and_namesakes_only_in_place(rng):
    train, test = rng.normal(size=(40, 3)), rng.normal(size=(6, 3))
    np.save("labels.npy", train @ [1, 2, 3])
    np.savetxt("train.csv", train, delimiter=",", header="a,b,a", comments="")
    words = ["reliability", "--train", "train.csv", "--labels", "labels.npy", "--test", "test.csv"]
    means = []
    for header, order in ("a,b,a", [0, 1, 2]), ("c,a,b,a", [1, 0, 1, 2]):
        np.savetxt("test.csv", test[:, order], delimiter=",", header=header, comments="")
        means.append(run_json(*words, "--method", "parzen")["mean"])
    assert means[0] == means[1]
    np.savetxt("test.csv", test, delimiter=",", header="B,a,a", comments="")
    assert "headings repeat ('a')" in refusal(*words)
