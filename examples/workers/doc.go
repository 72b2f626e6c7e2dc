// Package workers holds example workers, one to a folder. Each talks to the server
// at TRELLIS_SERVER with TRELLIS_TOKEN, and to a service of yours at SERVICE. From
// the root of the repository:
//
//	go run ./examples/workers/delivery
//	node examples/workers/javascript/worker.mjs
package workers
