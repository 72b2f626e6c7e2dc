# `make help` lists the targets, from the comments that follow them.

GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: help build web web-check test lint fmt docs dist bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/trellis, without cgo
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/trellis

web: web/node_modules ## Generate the UI's API types and build web/dist, both of which are committed
	cd web && npm run types && npm run build

web-check: web/node_modules ## Lint the UI, and run its tests in Chromium
	cd web && npm run lint && npm test

web/node_modules: web/package-lock.json
	cd web && npm ci
	touch $@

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

docs: ## Generate docs/nodes.md from the descriptions
	go test ./internal/reference -update

PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

dist: ## Write an archive for each of PLATFORMS into dist/
	@rm -rf dist; mkdir -p dist/licenses
	@cp instructions/calculate/internal/query/jsonata/LICENSE dist/licenses/jsonata.txt
	@cp web/dist/assets/licenses.txt dist/licenses/web.txt
	@go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/trellis | sort -u | while read -r module folder; do \
		find "$$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) -exec cat {} + > "dist/licenses/$$(echo $$module | tr / _).txt"; \
	done
	@set -e; for platform in $(PLATFORMS); do \
		name=trellis-$$platform; echo dist/$$name.tar.gz; \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -trimpath -ldflags=-s -o dist/$$name/ ./cmd/trellis; \
		cp LICENSE NOTICE README.md dist/$$name/; cp -R dist/licenses dist/$$name/; \
		tar -czf dist/$$name.tar.gz -C dist $$name; rm -r dist/$$name; \
	done

bench: ## Compare Trellis with its peers on one PostgreSQL
	cd bench && go run .
