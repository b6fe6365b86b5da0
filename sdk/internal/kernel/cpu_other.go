//go:build !(amd64 || arm64) || purego

package kernel

func assembly() []*Set { return nil }
