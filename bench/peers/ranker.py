"""transformer-ranker with its defaults: `ranker.py TABLE.csv MODEL...` prints the best model."""

import csv
import sys
from importlib import import_module

with open(sys.argv[1], newline="") as file:
    rows = list(csv.DictReader(file))
data = import_module("datasets").Dataset.from_list(rows)
ranker = import_module("transformer_ranker").TransformerRanker(
    data, text_column="text", label_column="category"
)
result = ranker.run(sys.argv[2:], device="cpu")
print(result, file=sys.stderr)
print(result.best_model)
