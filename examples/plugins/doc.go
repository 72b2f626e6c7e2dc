// Package plugins holds example plugins, one to a folder, each with a workflow
// that uses it. From the root of the repository:
//
//	go build -o bin/plugins/ ./examples/plugins/...
//	go run ./cmd/trellis run examples/plugins/split/workflow.yaml --plugins bin/plugins
package plugins
