# Writes the lists in tests/public/ again, after a public name was added.
.PHONY: public-names
public-names: all $(VENV)/ready
	PYTHONPATH=tests:python $(VENV)/bin/python tests/structure/test_public_names.py
