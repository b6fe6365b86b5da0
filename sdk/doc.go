// Package sdk is all that a plugin imports.
//
// # Algorithms
//
// An [Algorithm] is a struct of its attributes with a Run method, which owns its loop:
//
//	type localSGD struct {
//		StepSize sdk.Schedule `param:"step_size" min:"0" doc:"Step size of the local updates."`
//	}
//
//	func (a localSGD) Run(run *sdk.Run) {
//		x := run.Start()
//		for run.NextRound(x) {
//			run.Parallel(func(m *sdk.Machines) {
//				w := m.Receive(x)
//				for t := range m.Steps() {
//					w.SubScaled(a.StepSize.At(t), m.Gradient(w))
//				}
//				m.AverageInto(x, w)
//			})
//		}
//	}
//
// It is written for one run and one machine, on a [Vec] and a [Scalar] that stand for many: the SDK
// advances step sizes, seeds and machines together in SIMD lanes. The SDK also counts every oracle
// call, and fails a run that exceeds its [Graph]'s budget.
//
// # Problems
//
// A [Problem] is a struct of its attributes with a Build method, which returns an [Instance]. Its
// [Oracle] comes from [Plain] functions on slices, from a [LinearModel] or a [Diagonal], or is written
// on vectors.
//
// # Attributes
//
// A field tagged param:"NAME" is an attribute. It may be a float64, int, bool, string, any (a number
// or a string), [Scalar], [Schedule], [File] or [IntOrText], or a slice of those, to any depth. It is
// required unless it has a default or is a pointer, which is nil when it is omitted.
//
//	doc:"..."              what it means
//	default:"0.9"          JSON, or a bare string
//	min, above, max, below limits on its numbers
//	choices:"a,b"          the strings that it may be
//	optional:"true"        lets a slice or an interface be omitted
//
// A field tagged block:"NAME" is a nested block. If it is a struct, the block has no label. If it is
// an interface, the label picks one of the plugin's [DefineBlock] types. If it is an [Inner], the
// label names an algorithm. A slice takes any number of blocks. The fields of an untagged struct
// count as those of the struct that holds it.
//
// # Same bits
//
// A run's numbers depend on the run alone: not on its lane, the threads or the SIMD level. To keep
// that so, take randomness only from the SDK, and prefer [Exp], [Log] and [Pow] to package math's,
// whose bits change with the CPU.
package sdk
