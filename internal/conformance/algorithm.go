package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/optsweep/optsweep/internal/wire"
)

// An Algorithm is one to be checked.
type Algorithm struct {
	// Plugin holds it. Oracle is any executable of the Go SDK's, perhaps the same, to serve the trial problem.
	Plugin, Oracle wire.PluginClient
	Declared       *wire.Component
	// Settings are its attributes, of which one set must converge. The suite tunes a step_size that
	// they leave out, in an inner algorithm too.
	Settings []map[string]any
}

// graphs are tried in turn, and the algorithm is checked on each that it accepts. The first has more
// machines than the SDK sums in one block. The second has a K that no usual period divides, or else a
// count of steps that the machines share would look like each one's own.
var graphs = []*wire.Graph{
	{Kind: "intermittent", Machines: 18, LocalSteps: 4},
	{Kind: "intermittent", Machines: 3, LocalSteps: 7, Clients: 5},
	{Kind: "layer", Machines: 3, LocalSteps: 1},
	{Kind: "sequential", Machines: 1, LocalSteps: 1},
	{Kind: "delay", Machines: 1, LocalSteps: 1, Delay: 3},
}

// Check runs every check of an algorithm.
func (a Algorithm) Check(ctx context.Context) []Verdict {
	spy := &spy{oracle: a.Oracle}
	socket, stop, err := listen(spy)
	if err != nil {
		return []Verdict{verdict(setUp, err)}
	}
	defer stop()
	spy.socket = socket

	var (
		benches []*bench
		refusal error
	)
	for _, graph := range graphs {
		if graph.GetKind() == "layer" && benches != nil {
			continue // it is a case of the intermittent graph
		}
		b := &bench{Algorithm: a, ctx: ctx, spy: spy, graph: graph}
		if _, err := b.batch(easy, b.shortRounds()); err == nil {
			benches = append(benches, b)
		} else {
			refusal = cmp.Or(refusal, err)
		}
	}
	if benches == nil {
		return []Verdict{verdict(setUp, fmt.Errorf("%s runs on no graph with the attributes that it was given: %w\n"+
			"Give attributes in its block of the spec or, in a Go test, as sdktest.Params after its name", a.Declared.GetName(), refusal))}
	}
	var verdicts []Verdict
	for _, c := range algorithmChecks {
		var err error
		for _, b := range benches {
			if err = c.run(b); err != nil {
				err = fmt.Errorf("on the %s graph with M = %d and K = %d: %w", b.graph.GetKind(), b.graph.GetMachines(), b.graph.GetLocalSteps(), err)
				break
			}
		}
		verdicts = append(verdicts, verdict(c.name, err))
	}
	return verdicts
}

// A bench is an algorithm on one graph.
type bench struct {
	Algorithm
	ctx   context.Context
	spy   *spy
	graph *wire.Graph
}

// shortRounds leave room for a few full gradients or stages.
func (b *bench) shortRounds() int64 { return 48 / b.graph.GetLocalSteps() }

// The forms of the trial problem.
const (
	easy   = "easy"
	dense  = "dense"
	sparse = "sparse"
)

// A trial is a batch with what was resolved for each of its settings.
type trial struct {
	*wire.Batch
	resolved []*wire.Resolved
}

// batch holds every candidate that the algorithm accepts on a form of the trial problem.
func (b *bench) batch(form string, rounds int64) (*trial, error) {
	graph := proto.CloneOf(b.graph)
	graph.Rounds = rounds
	problem := &wire.Problem{Name: wire.TrialProblem, Params: fmt.Sprintf(`{"form":%q}`, form), Graph: graph}
	prepared, err := b.Oracle.Prepare(b.ctx, &wire.PrepareRequest{Problem: problem})
	if err := cmp.Or(plain(err), Refused(prepared.GetRefusal())); err != nil {
		return nil, err
	}
	candidates, err := b.candidates()
	if err != nil {
		return nil, err
	}
	reply, err := b.Plugin.Resolve(b.ctx, &wire.ResolveRequest{Algorithm: b.Declared.GetName(), Graph: graph, Facts: prepared.GetFacts(), Settings: candidates})
	if err != nil {
		return nil, plain(err)
	}
	t := &trial{Batch: &wire.Batch{
		Problem: problem, Algorithm: b.Declared.GetName(), RecordEvery: 1, Metrics: []string{wire.Loss}, Testing: new(wire.Batch_Testing),
	}}
	for _, metric := range b.Declared.GetMetrics() {
		t.Metrics = append(t.Metrics, metric.GetName())
	}
	refusal := errors.New("it resolved no setting")
	for _, setting := range slices.Backward(reply.GetSettings()) {
		if setting.GetRefusal() != nil {
			refusal = Refused(setting.GetRefusal())
			continue
		}
		t.Settings = slices.Insert(t.Settings, 0, &wire.Batch_Setting{Params: setting.GetParams(), Seeds: []int64{0, 1, 2}})
		t.resolved = slices.Insert(t.resolved, 0, setting)
	}
	if t.Settings == nil {
		return nil, refusal
	}
	if linked, err := b.Plugin.Prepare(b.ctx, &wire.PrepareRequest{Problem: problem}); err != nil || linked.GetRefusal() != nil {
		t.OracleSocket = b.spy.socket
	}
	return t, nil
}

// A run is the records of one setting and seed: each column, at every recorded round.
type run struct {
	name    string
	columns [][]float64
}

const (
	callsColumn = 0
	lossColumn  = 2
)

func (b *bench) run(t *trial) ([]run, error) {
	var runs []run
	for _, setting := range t.GetSettings() {
		for _, seed := range setting.GetSeeds() {
			runs = append(runs, run{name: fmt.Sprintf("%s with seed %d", setting.GetParams(), seed)})
		}
	}
	records := int((t.GetProblem().GetGraph().GetRounds()+t.GetRecordEvery()-1)/t.GetRecordEvery() + 1)
	ctx, hangUp := context.WithCancel(b.ctx)
	defer hangUp()
	events, err := b.Plugin.Run(ctx, t.Batch)
	for err == nil {
		var event *wire.RunEvent
		event, err = events.Recv()
		for _, result := range event.GetRuns() {
			i, values := int(result.GetRun()), wire.Floats(result.GetRecords())
			switch {
			case i < 0 || i >= len(runs) || runs[i].columns != nil:
				return nil, fmt.Errorf("run %d is not in the batch, or came twice", i)
			case result.GetStatus() == wire.RunResult_FAILED:
				return nil, fmt.Errorf("%s failed: %s", runs[i].name, result.GetError())
			case len(values) != records*(lossColumn+len(t.GetMetrics())):
				return nil, fmt.Errorf("%s has %d numbers for %d recorded rounds of %d metrics", runs[i].name, len(values), records, len(t.GetMetrics()))
			}
			runs[i].columns = slices.Collect(slices.Chunk(values, records))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, plain(err)
	}
	if i := slices.IndexFunc(runs, func(r run) bool { return r.columns == nil }); i >= 0 {
		return nil, fmt.Errorf("%s never came back", runs[i].name)
	}
	return runs, nil
}
