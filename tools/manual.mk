# The manual as a site, in $(BUILD)/manual.
.PHONY: manual
manual: all $(VENV)/ready
	NO_MKDOCS_2_WARNING=1 $(VENV)/bin/mkdocs build --site-dir $(abspath $(BUILD))/manual
