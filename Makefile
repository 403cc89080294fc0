PYTHON ?= python3
VENV ?= .venv
# The tested version of each library. With CONSTRAINTS= (empty), pip takes the newest.
CONSTRAINTS ?= constraints.txt
BIN := $(VENV)/bin
READY := $(VENV)/.ready
INSTALL := $(BIN)/python -m pip install --quiet $(addprefix --constraint ,$(CONSTRAINTS)) --editable
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4

.PHONY: lab setup test test-fast test-book test-binder lint outputs student book reproduce bench \
	bench-deepxde update-performance binder-links binder-dockerfile constraints

# Containers often have no user but root. The server still listens on localhost alone, with a token.
lab: $(READY)
	$(BIN)/jupyter lab --allow-root --notebook-dir=. notebooks/00_start_here.ipynb

setup: $(READY)

# A lesson's cells share a kernel, so a file's tests must go to one worker.
test: $(READY) $(VENV)/.with-browser
	$(PYTEST) --dist loadfile

test-fast: $(READY)
	$(PYTEST) --dist loadfile -m "not slow"

test-book: book $(VENV)/.with-browser tools/book/node_modules
	$(PYTEST) tools/book

test-binder: $(VENV)/.with-browser $(VENV)/.with-binder
	$(BIN)/python tools/simulate_binder.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

outputs: $(READY)
	$(BIN)/python tools/save_outputs.py $(or $(LESSONS),notebooks/*.ipynb)

student: $(READY)
	$(BIN)/python tools/student.py $(if $(OUTPUT),"$(OUTPUT)") $(if $(KERNEL),--kernel "$(KERNEL)")

book: $(VENV)/.with-book
	$(BIN)/python tools/book/build.py

reproduce: $(READY)
	$(BIN)/python tools/reproduce.py

# Each table is a process on one core. Two run at a time, the longest first.
TABLES := calibration-conditions notebooks scaling-evaluation calibration-random compare-bknn \
	calibration-decaying scaling-solvers calibration-walls defaults-networks released-antenna \
	radiation-plate radiation-horn released-time released-file scaling-options scaling-diagnosis \
	compare-linear formats defaults-sources radiation-farfield radiation-grids released-ridge
DEEPXDE_TABLES := compare-pinn compare-sines

bench: $(VENV)/.with-benchmark
	$(MAKE) update-performance TABLES="$(TABLES)"

bench-deepxde: $(VENV)/.with-benchmark $(VENV)/.with-deepxde
	$(MAKE) update-performance TABLES="$(DEEPXDE_TABLES)"

update-performance:
	rm -rf build/bench
	mkdir -p build/bench
	$(MAKE) --jobs 2 --keep-going $(TABLES:%=table-%)
	$(BIN)/python benchmarks/report.py build/bench

# table-scaling-solvers runs `benchmarks/scaling.py solvers`.
table-%:
	TQDM_DISABLE=1 $(BIN)/python benchmarks/$(word 1,$(subst -, ,$*)).py $(word 2,$(subst -, ,$*)) \
		> build/bench/$*.md

binder-links:
	$(PYTHON) tools/binder_links.py "$(REPOSITORY)"

# Fails if repo2docker rejects the last commit. It needs no Docker.
binder-dockerfile: $(VENV)/.with-binder
	rm -rf build/binder-clone
	git clone --quiet . build/binder-clone
	$(BIN)/repo2docker --no-build build/binder-clone > build/Dockerfile
	rm -rf build/binder-clone

# The benchmark's peers are left out, so that they stay at their newest releases.
constraints:
	$(PYTHON) -m venv --clear build/newest
	build/newest/bin/pip install --quiet --editable ".[notebook,test,lint,browser,book,binder]"
	build/newest/bin/pip freeze --exclude-editable > build/constraints.txt
	mv build/constraints.txt constraints.txt
	rm -rf build/newest

tools/book/node_modules: tools/book/package.json
	npm install --prefix tools/book --no-package-lock --no-audit --no-fund
	touch $@

# An optional extra of pyproject.toml, which students need not wait for.
$(VENV)/.with-%: $(READY)
	$(INSTALL) ".[$*]"
	touch $@

$(READY): pyproject.toml $(CONSTRAINTS)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' || \
		{ echo "The course needs Python 3.15 or later. Name one: make lab PYTHON=python3.15"; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) ".[notebook,test,lint]"
	touch $@
