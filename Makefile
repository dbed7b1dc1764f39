# Each target does its own set-up. Tools go under .tools/, and the XLA plugin where GoMLX looks for it.
# run needs Go and a C compiler; the others also need g++ and one of micromamba, mamba or conda.

NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)
DIR        = notebooks
CONDA     ?= $(firstword $(foreach tool,micromamba mamba conda,$(if $(shell command -v $(tool)),$(tool))))

export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/jupyter/bin:$(PATH)
export JUPYTER_DATA_DIR := $(CURDIR)/.tools/jupyter-data
export GOMLX_NO_AUTO_INSTALL := 1

.PHONY: run lab test lint notebooks bench gallery peers pinn xla kernel
.NOTPARALLEL:

run: pinn
	if .tools/bin/pinn setup; then .tools/bin/pinn solve poisson; else \
		echo "Without XLA the paper's 40,000 steps are slow, so this takes the automatic path."; .tools/bin/pinn solve poisson --auto; fi

# DIR=... opens a working folder of your own, and makes it if need be.
lab: pinn kernel .tools/gopls/gopls
	.tools/bin/pinn setup || echo "Carrying on without XLA, on the slower pure-Go backend."
	scripts/lab "$(DIR)"

# Tests are never taken from Go's cache, since the backend comes from the environment.
test: lint xla kernel .tools/gopls/gopls
	GOMLX_BACKEND=xla:cpu go test -count=1 ./...
	GOMLX_BACKEND=go go test -count=1 -short ./...
	GOMLX_BACKEND=xla:cpu go test -count=1 -race -run Concurrent ./pinnlib
	GOMLX_BACKEND=xla:cpu .tools/jupyter/bin/python scripts/test_kernel.py
	GOMLX_BACKEND=xla:cpu scripts/run-notebooks .tools/executed $(NOTEBOOKS) scripts/starter.ipynb

lint: .tools/jax/ready .tools/jupyter/ready
	files=$$(gofmt -l $$(ls -d */ *.go 2>/dev/null)) && test -z "$$files" || { echo "Run gofmt -w on: $$files"; exit 1; }
	go vet ./...
	go tool staticcheck ./...
	.tools/jax/bin/ruff check --no-cache --target-version py312 bench/*.py bench/peers/*.py scripts/*.py
	.tools/jax/bin/mypy --cache-dir .tools/mypy-cache --disable-error-code import-untyped bench/*.py
	.tools/jax/bin/mypy --cache-dir .tools/mypy-cache --ignore-missing-imports bench/peers/*.py
	.tools/jax/bin/mypy --cache-dir .tools/mypy-cache --python-executable .tools/jupyter/bin/python scripts/*.py

# Refreshes the committed outputs. NOTEBOOKS=... picks some.
notebooks: xla kernel
	scripts/run-notebooks notebooks $(NOTEBOOKS)

# SECTIONS=... picks some of steps, goal, scale, trials and go.
bench: xla .tools/jax/ready
	go run ./bench -python .tools/jax/bin/python $(SECTIONS)

# These two write docs/gallery.md, and resume. CASES=... measures some again.
gallery:
	go run ./bench/accuracy -gallery $(CASES)

peers: xla $(if $(wildcard .tools/peers/bin/python),,.tools/peers/ready)
	go run ./bench/accuracy -peers $(CASES)

pinn:
	go build -o .tools/bin/pinn ./cmd/pinn

xla: pinn
	.tools/bin/pinn setup

kernel: .tools/jupyter/ready
	go build -o .tools/bin/ golang.org/x/tools/cmd/goimports
	scripts/install-kernel

# It completes names in a notebook. It has its own folder, so that headless runs do not find and start it.
.tools/gopls/gopls:
	GOBIN="$(CURDIR)/$(@D)" go install golang.org/x/tools/gopls@v0.23.0

# Environments from conda-forge. To change one, edit its packages and delete its folder.
.tools/jupyter/ready: PACKAGES = python=3.12 jupyterlab=4.6.4 nbconvert=7.17.2 patch
.tools/jax/ready:     PACKAGES = python=3.12 'jaxlib=0.10.2=cpu*' jax=0.10.2 optax=0.2.8 ruff=0.16.9 mypy=1.20.0
.tools/peers/ready:   PACKAGES = python=3.12 scikit-fem=12.0.2 dedalus=3.0.5 meshio=5.3.5 python-gmsh=4.15.2
.tools/%/ready:
	$(if $(CONDA),,$(error Installing $* needs micromamba, mamba or conda on PATH))
	rm -rf $(@D)
	$(CONDA) create -y -p "$(CURDIR)/$(@D)" --override-channels -c conda-forge $(PACKAGES)
	touch $@
