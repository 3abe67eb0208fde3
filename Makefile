PYTHON ?= python3
BIN := .venv/bin
CONTAINER := .venv/sagemaker-container
# The tests start hundreds of processes, and each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

CHECKS := lint-ruff lint-types lint-imports lint-stack lint-js
SIDE_BY_SIDE := --no-print-directory --keep-going --jobs

.PHONY: crawl test test-fast test-python test-tools test-walker test-training lint $(CHECKS) setup

# make crawl [CSV=sites.csv] [ARGS="-a depth=1"]
crawl: setup
ifdef CSV
	@$(BIN)/scrapy crawl dom -a "csv=$$CSV" $(ARGS)
else
	@$(BIN)/python -m examples.crawl $(ARGS)
endif

# More workers than cores, because a crawl spends much of its time waiting.
test: test-tools
	@$(MAKE) $(SIDE_BY_SIDE) lint test-walker test-python SELECT="-n 4"

test-fast: test-tools
	@$(MAKE) $(SIDE_BY_SIDE) lint test-walker test-python SELECT="-n 2 -m 'not crawl and not browser'"

# With more workers than cores, a thread that spins while it waits takes a core from another test.
test-python: export OMP_WAIT_POLICY = passive
test-python: export OPENBLAS_NUM_THREADS = 1
test-python:
	$(BIN)/pytest -q $(SELECT) --ignore tests/detector --ignore tests/finetuning $(ARGS)

test-tools: setup .venv/checks-installed node_modules/.installed $(CONTAINER)/xgboost
	@command -v redis-server >/dev/null || scripts/apt-install redis-server openssl
	@command -v ip >/dev/null || scripts/apt-install iproute2

test-training: .venv/training-installed
	$(BIN)/mypy --cache-dir .mypy_cache/training \
		pagetruth/detector/*.py examples/finetune.py benchmarks/finetuning/*.py benchmarks/detectors/*.py
	$(BIN)/pytest -q tests/detector
	$(BIN)/pytest -q tests/finetuning

lint: $(CHECKS)

$(CHECKS): .venv/checks-installed

lint-ruff:
	$(BIN)/ruff check
	$(BIN)/ruff format --check

lint-types:
	$(BIN)/mypy

lint-imports:
	$(BIN)/lint-imports

lint-stack:
	$(BIN)/cfn-lint deploy/stack.yaml

lint-js: node_modules/.installed
	npm run --silent check

# With the Node that Playwright ships, since Debian 12's is too old for the walker.
test-walker: .venv/installed node_modules/.installed
	"$$($(BIN)/python -c 'import playwright; print(*playwright.__path__)')/driver/node" \
		--test --test-reporter=dot 'tests/browser/walker/*.test.js'

setup: .venv/installed
	@$(BIN)/python -m pagetruth.browser.process.chromium

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Pagetruth needs Python 3.11 or later. Name one with: make PYTHON=..." >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/apt-install python3-venv
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(PIP_FLAGS) --editable .
	@touch $@

.venv/checks-installed: requirements.txt .venv/installed
	$(BIN)/pip install --quiet --no-compile --editable '.[scrapyd,test,lint]'
	@touch $@

# Pinned, so that a CPU build is taken where pip can find one.
.venv/training-installed: .venv/checks-installed
	$(BIN)/pip install --quiet --no-compile torch==2.13.0 --editable '.[detector,finetune]'
	@touch $@

node_modules/.installed: package.json
	@command -v npm >/dev/null || scripts/apt-install nodejs npm
	npm install --silent --no-audit --no-fund
	@touch $@

# The XGBoost of SageMaker's container, which the tests serve the packed model with.
$(CONTAINER)/xgboost: | $(BIN)/pip
	$(BIN)/pip install --quiet --no-deps --target $(CONTAINER) xgboost==1.7.4
