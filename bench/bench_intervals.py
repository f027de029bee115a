"""How often 90% intervals hold on public regression tables, and how good the means are.

Every row is predicted once, in a five-fold cross-validation with all options at their defaults. No
default was tuned on these tables. Arguments pick tables.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import ROOT

sys.path.insert(0, str(ROOT / "python"))
import layerwise as lw  # noqa: E402

Floats = NDArray[np.float64]
Predictor = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
NORMAL_90 = 1.6449


def shipped(package: str, path: str) -> Path:
    spec = find_spec(package)
    if not spec or not spec.origin:
        sys.exit(f"this benchmark needs {package}: pip install -r bench/requirements.txt")
    return Path(spec.origin).parent / path


def tables() -> dict[str, tuple[pd.DataFrame, pd.Series]]:
    def statsmodels(name: str) -> pd.DataFrame:
        path = shipped("statsmodels", f"datasets/{name}/{name}.csv")
        return pd.read_csv(path, sep="\t" if name == "anes96" else ",").rename(
            columns=lambda column: column.strip("'")
        )

    engel, schools, votes = map(statsmodels, ["engel", "star98", "anes96"])
    cars = pd.read_json(shipped("vega_datasets", "_data/cars.json")).dropna()
    cars = cars.assign(Year=pd.to_datetime(cars["Year"]).dt.year).select_dtypes("number")
    weather = pd.read_csv(shipped("vega_datasets", "_data/seattle-weather.csv"))
    return {
        "engel": (engel[["income"]], engel["foodexp"]),
        "star98": (schools.drop(columns=["MATHTOT", "PR50M"]), schools.PR50M / schools.MATHTOT),
        "cars": (cars.drop(columns="Miles_per_Gallon"), cars["Miles_per_Gallon"]),
        "anes96": (votes.drop(columns="age"), votes["age"]),
        "seattle-weather": (weather[["precipitation", "temp_min", "wind"]], weather["temp_max"]),
    }


def ridge(x: Floats, y: Floats, new: Floats) -> tuple[Floats, Floats]:
    mean, deviation = lw.KernelRidge(quiet=True).fit(x, y).predict(new, return_std=True)
    return mean, deviation


def reliability(**options: object) -> Predictor:
    def predict(x: Floats, y: Floats, new: Floats) -> tuple[Floats, Floats]:
        result = lw.reliability(x, y, new, task="regress", quiet=True, **options)  # type: ignore[arg-type]
        return result.mean, np.sqrt(result.variance)

    return predict


PREDICTORS = {"train ridge": ridge, "reliability": reliability()}
PREDICTORS |= {method: reliability(method=method) for method in ("gp", "parzen", "lrde")}


def measure(name: str, x: Floats, y: Floats) -> None:
    folds = KFold(5, shuffle=True, random_state=0)
    linear = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-4, 4, 17)))
    score = r2_score(y, cross_val_predict(linear, x, y, cv=folds))
    print(f"{name}: {len(x)} rows, {x.shape[1]} features; linear ridge has R² {score:.3f}")
    for title, predictor in PREDICTORS.items():
        mean, deviation = np.empty((2, len(y)))
        for old, new in folds.split(x):
            mean[new], deviation[new] = predictor(x[old], y[old], x[new])
        covered = np.mean(abs(y - mean) <= NORMAL_90 * deviation)
        width = np.median(2 * NORMAL_90 * deviation) / y.std()
        figures = f"covers {covered:.1%}   median width {width:.2f} sd   R² {r2_score(y, mean):.3f}"
        print(f"  {title:<12} {figures}", flush=True)


if __name__ == "__main__":
    for table, (features, target) in tables().items():
        if table in sys.argv[1:] or not sys.argv[1:]:
            measure(table, features.to_numpy(float), target.to_numpy(float))
