PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PRETTIER := .venv/npm/node_modules/prettier/bin/prettier.cjs

# Without bytecode, every start of lore would compile its source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint pytest agents bench quality fit docs

# With ARGS it runs that lore command here. Without, it shows a first use in a scratch repository.
run: .venv/.installed
	@$(if $(ARGS),$(BIN)/lore $(ARGS),$(BIN)/python tools/demo.py)

# Lint runs beside the tests. Either one failing fails the target.
test: .venv/.installed-dev $(if $(shell command -v npm),$(PRETTIER))
	@$(MAKE) --no-print-directory --jobs=2 --keep-going lint pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/.installed-dev
	$(BIN)/pytest -q -n auto

# It runs the real agents against a scripted model. AGENT_MODULES is a node_modules that has them.
agents: .venv/.installed
	$(BIN)/python tools/agents/run.py $(if $(AGENTS),--agents $(AGENTS)) \
		$(if $(ROUTES),--routes $(ROUTES)) $(if $(AGENT_MODULES),--modules $(AGENT_MODULES))

bench: .venv/.installed-dev
	$(BIN)/python benchmarks/speed.py $(BENCH)

# CLONES is a folder of the repositories that benchmarks/quality.py names.
quality: .venv/.installed
	$(BIN)/python benchmarks/quality.py $(or $(CLONES),$(error give CLONES=FOLDER)) $(QUALITY)

# With CLONES it first measures the rows again, which a change to any signal needs.
fit: .venv/.installed
	$(INSTALL) scikit-learn==1.9.1
	$(if $(CLONES),$(BIN)/python benchmarks/model_rows.py $(CLONES) $(FIT))
	$(BIN)/python benchmarks/fit.py

docs: .venv/.installed
	$(BIN)/python tools/command_reference.py > docs/commands.md
	$(BIN)/python tools/plugin_files.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(INSTALL) --requirement requirements-dev.txt
	@touch $@

# Without npm, the tests with the real husky and Prettier skip. One install brings both.
$(PRETTIER): | .venv/.installed
	npm install --prefix .venv/npm --no-save --no-package-lock --ignore-scripts \
		--no-audit --no-fund --loglevel=error husky@9.1.7 prettier@3.10.3 \
		typescript@5.9.3 @types/node@20.19.0
	@# Only the types of OpenCode's packages are needed, so their code is left out.
	cd .venv/npm && for package in @opencode-ai/plugin@1.19.3 @opencode-ai/sdk@1.19.3 \
		@opencode/plugin@2.3.0 @opencode/schema@2.3.0 effect@4.1.0; do \
		folder=node_modules/$${package%@*} && mkdir -p $$folder && \
		tar -xzf "$$(npm pack --silent $$package)" -C $$folder --strip-components=1 \
		--exclude='*.js' --exclude='*.map' --exclude='package/src' || exit 1; done
