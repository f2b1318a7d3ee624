PYTHON ?= python3

.PHONY: site test lint bench clean

# Each target has a virtual environment of its own, so building the site needs none of the test libraries, and the
# linters' requirements hold back no library from the tests.
site: .venv/installed
	.venv/bin/encyclopedia build --strict

test: .venv-dev/installed
	.venv-dev/bin/pytest

lint: .venv-lint/installed
	.venv-lint/bin/ruff check encyclopedia tests benchmarks book/study
	.venv-lint/bin/ruff format --check encyclopedia tests benchmarks book/study
	.venv-lint/bin/mypy
	.venv-lint/bin/lint-imports

bench: .venv-dev/installed
	.venv-dev/bin/pip install --quiet --disable-pip-version-check --editable ".[bench]"
	.venv-dev/bin/python -m compileall -q encyclopedia
	.venv-dev/bin/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv .venv-dev .venv-lint .encyclopedia

.venv-dev/installed: EXTRAS = [test]
.venv-lint/installed: EXTRAS = [lint]
.venv/installed .venv-dev/installed .venv-lint/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --editable ".$(EXTRAS)"
	touch $@
