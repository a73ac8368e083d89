PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/installed
NPM_INSTALLED := node_modules/.package-lock.json

.PHONY: demo test lint model assessor fixture vendor

demo: $(INSTALLED)
	$(BIN)/phonoscope demo $(ARGS)

# Three processes keep two cores busy while one waits for a server, a sound or a shared fixture.
test: $(INSTALLED) $(NPM_INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m check_jsonschema --builtin-schema compose-spec docker-compose.yml

# DATA holds the folders librispeech and speechocean762.
model: $(INSTALLED)
	$(BIN)/python -m phonoscope.training $(DATA)

assessor: $(INSTALLED)
	$(BIN)/python -m phonoscope.assessor.training $(DATA)

# A data folder of the current schema, which every later release must open.
fixture: $(INSTALLED)
	$(BIN)/python -m tests.released.make

vendor: $(NPM_INSTALLED)
	rm -rf static/vendor
	mkdir -p static/vendor/htmx static/vendor/pico static/vendor/noto-sans
	cd node_modules/htmx.org && cp dist/htmx.min.js LICENSE ../../static/vendor/htmx
	cd node_modules/@picocss/pico && cp css/pico.slate.min.css LICENSE.md ../../../static/vendor/pico
	cd node_modules/@fontsource/noto-sans && cp LICENSE \
		$(foreach subset,latin latin-ext greek,files/noto-sans-$(subset)-[46]00-normal.woff2) \
		../../../static/vendor/noto-sans

# uv unpacks PyTorch's gigabytes several times faster than pip.
$(INSTALLED): pyproject.toml
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv; }
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@

# Only the accessibility test needs npm, and skips without it.
$(NPM_INSTALLED): package.json
	if command -v npm >/dev/null; then npm install --no-audit --no-fund --no-package-lock --silent; fi
