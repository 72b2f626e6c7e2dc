// Package pluginv1 is version 1 of the gRPC protocol between Trellis and its
// plugins, generated from trellis_plugin.proto. Authors in Go use package sdk instead.
package pluginv1

//go:generate go run -C ../generate . ../v1/trellis_plugin.proto
