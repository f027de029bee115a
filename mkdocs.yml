# `make manual` builds the site. tools/manual/hooks.py adds the README and the generated references.
site_name: layerwise
site_dir: build/manual
use_directory_urls: false
strict: true

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

hooks: [tools/manual/hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            filters: ["!^_"]
            heading_level: 2
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_source: false

nav:
  - index.md
  - install.md
  - tutorial.md
  - Choosing a layer:
      - probe.md
      - analyze.md
      - reading-results.md
      - studies.md
      - pytorch.md
      - formats.md
      - tables.md
      - compare.md
      - measures.md
      - scale.md
  - Models:
      - training.md
      - networks.md
      - boltzmann.md
      - energy-models.md
      - learners.md
      - reliability.md
      - molecules.md
      - molecule-files.md
  - Interfaces:
      - command-line.md
      - python.md
      - estimators.md
      - c.md
      - failures.md
  - Reference:
      - glossary.md
      - reference/commands.md
      - reference/json.md
      - reference/python.md
      - reference/c.md
      - CHANGELOG.md
  - Background:
      - method.md
      - speed.md
      - papers.md
      - reproduce.md
      - claims.md
      - architecture.md
      - developing.md
      - NOTICES.md
