//go:build !purego

package kernel

// Every arm64 CPU that Go runs on has NEON.
func assembly() []*Set { return []*Set{&neon} }
