"""Pretrained models and their data, for `probe`. Nothing here is imported before it is needed."""

DESCRIPTION = "layerwise.json"  # marks an exported folder
