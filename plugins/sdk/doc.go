// Package sdk is all that it takes to write a Trellis plugin in Go: a config
// struct, a Run method, and one call in main.
//
//	type Greet struct {
//		Name string `json:"name" doc:"Who to greet."`
//	}
//
//	func (g Greet) Run(context.Context, *sdk.Call) (sdk.Outcome, error) {
//		return sdk.Resolve("Hello, " + g.Name), nil
//	}
//
//	func main() {
//		sdk.Serve(sdk.Define(sdk.Description{Type: "greet"}, Greet{}))
//	}
//
// The types here are those of package instructions, so what [Define] gives can
// also be compiled into a program that embeds the engine. Package plugintest
// runs it without a server, and docs/plugins.md is the guide.
package sdk
