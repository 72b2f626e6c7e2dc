# `make help` lists the targets, from the comments that follow them.

GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: help build test lint fmt bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-6s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/trellis, without cgo
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/trellis

test: ## Run the tests, on PostgreSQL too if it is installed or TRELLIS_TEST_DB is set
	go test ./...
	cd bench && go test ./...

lint: ## Run go vet and golangci-lint, and check that go.mod is tidy
	go vet ./...
	$(GOLANGCI_LINT) run
	go mod tidy -diff
	cd bench && go vet ./...
	cd bench && $(GOLANGCI_LINT) run
	cd bench && go mod tidy -diff

fmt: ## Format the code and sort its imports
	$(GOLANGCI_LINT) fmt
	cd bench && $(GOLANGCI_LINT) fmt

bench: ## Compare Trellis with its peers on one PostgreSQL
	cd bench && go run .
