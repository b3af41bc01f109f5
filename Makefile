PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/.ready
	@$(BIN)/oracles demo

test: .venv/.ready
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.ready
	for name in edit real_client typed_eslint scale endurance gate tickets tests_oracle check_all lsp memory sync vault sessions; do $(BIN)/python -m benchmarks.$$name || exit; done

# A recent pip writes launchers that do not import `re`, which every hook call would pay for.
.venv/.ready: pyproject.toml constraints.txt native/forwarder.c
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt pip
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
