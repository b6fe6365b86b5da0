package scaffold

import (
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/optsweep/optsweep/plugins/internal/byhand"
	"github.com/optsweep/optsweep/plugins/sgd"
	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

type (
	params = sdktest.Params
	vec    = byhand.Vec
)

func TestAlgorithm1(t *testing.T) {
	const localSteps, local, global = 4, 0.2, 1.5
	for _, graph := range []sdk.Graph{sdktest.Intermittent(3, localSteps, 5), byhand.Federated(7, 3, localSteps, 9, false)} {
		p, clients := byhand.Logistic(t, graph, Plugin), max(graph.Clients, graph.Machines)
		x, c, outputs := vec(p.Start), byhand.Zeros(p.Dimension), []vec{}
		own := slices.Repeat([]vec{c}, clients)
		for r, sampled := range byhand.Clients(t, graph) {
			deltaX, deltaC := byhand.Zeros(len(x)), byhand.Zeros(len(x))
			for _, i := range sampled {
				y := x
				for k := range localSteps {
					y = y.Plus(-local, p.G(y, i, r*localSteps+k).Plus(-1, own[i]).Plus(1, c))
				}
				next := own[i].Plus(-1, c).Plus(1/(localSteps*local), x.Plus(-1, y))
				deltaX, deltaC, own[i] = deltaX.Plus(1.0/3, y.Plus(-1, x)), deltaC.Plus(1.0/3, next.Plus(-1, own[i])), next
			}
			x, c = x.Plus(global, deltaX), c.Plus(3/float64(clients), deltaC)
			outputs = append(outputs, x)
		}
		run := p.Follows("scaffold", params{"step_size": local, "server_step_size": global}, outputs)
		byhand.Near(t, "bits_sent", run.Final("bits_sent"), float64(2*64*p.Dimension*3*graph.Rounds), 0)
	}
}

var unequal = params{"eigenvalues": []float64{0.3, 1}, "heterogeneity": 1, "hessian_spread": 0.8}

func TestTheServersVariateIsTheMeanOfTheClients(t *testing.T) {
	const clients, working = 6, 7
	for _, graph := range []sdk.Graph{
		sdktest.Intermittent(clients, 3, 50), byhand.Federated(clients, 3, 3, 50, false), byhand.Federated(clients, 8, 3, 50, true),
	} {
		// The later rounds only read the clients' variates.
		var server float64
		own := map[int]float64{}
		audit := byhand.Script(func(run *sdk.Run) {
			a := scaffold{new(sdk.Const(0.1)), sdk.Const(1)}
			s := a.start(run)
			for run.NextRound(s.x) {
				if run.Round() <= working {
					a.round(run, s)
					continue
				}
				s.c.Reduce(func(c []float64) float64 { server = c[0]; return 0 })
				run.Parallel(func(m *sdk.Machines) {
					m.PerMachine(func(_, client int) float64 {
						m.Own(s.variates).Reduce(func(c []float64) float64 { own[client] = c[0]; return 0 })
						return 0
					})
				})
			}
		})
		problem := maps.Clone(unequal)
		problem["noise"] = 1
		byhand.Open(t, graph, "quadratic", problem, audit).Run(sdktest.Sweep{Algorithm: "script", Settings: []params{{}}, Machines: 1})
		if len(own) != clients || server == 0 {
			t.Fatalf("the audit saw the variates %v and %g", own, server)
		}
		byhand.Agree(t, "the server's variate", vec{server}, byhand.Mean(clients, func(i int) vec { return vec{own[i]} }))
	}
}

func TestItConvergesWhereLocalSGDStalls(t *testing.T) {
	for _, graph := range []sdk.Graph{sdktest.Intermittent(5, 10, 400), byhand.Federated(8, 3, 10, 400, false), byhand.Federated(8, 3, 10, 400, true)} {
		p := byhand.Open(t, graph, "quadratic", unequal, Plugin, sgd.Plugin)
		distance := func(algorithm string) float64 {
			return p.One(algorithm, params{"step_size": 0.03}, "distance").Final("distance")
		}
		if corrected, plain := distance("scaffold"), distance("local_sgd"); corrected > 1e-12 || plain < 1e-2 {
			t.Errorf("on %+v SCAFFOLD ends %g from the minimizer, and Local SGD %g", graph, corrected, plain)
		}
	}
}

func TestThePrescribedStepConverges(t *testing.T) {
	p := byhand.Open(t, byhand.Federated(8, 3, 5, 8000, false), "quadratic", unequal, Plugin)
	run := p.One("scaffold", params{"server_step_size": 2, "output": "last"}, "distance")
	byhand.Near(t, "the step", run.Params["step_size"].(float64), 1/(81*1.8*5*2), 1e-12)
	if run.Final("distance") > 1e-6 {
		t.Errorf("it ends %g from the minimizer", run.Final("distance"))
	}
	weighted, plain := p.One("scaffold", params{}, "distance"), p.One("scaffold", params{"output": "average"}, "distance")
	if weighted.Final("distance") > plain.Final("distance")/10 {
		t.Errorf("the theorem's weights end %g from the minimizer, and equal ones %g", weighted.Final("distance"), plain.Final("distance"))
	}
	p.Refuses("scaffold", params{"server_step_size": 0.5}, "at least 1", "give step_size")
}

func TestMemoryFollowsTheClientsThatAreTouched(t *testing.T) {
	const dimension, machines, rounds = 1000, 10, 20
	allocated := func(clients int) float64 {
		problem := params{"eigenvalues": byhand.Geometric(0.1, 1, dimension), "heterogeneity": 1}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		byhand.Open(t, byhand.Federated(clients, machines, 2, rounds, false), "quadratic", problem, Plugin).One("scaffold", params{"step_size": 0.1})
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	const touched = 8 * dimension * machines * rounds
	allocated(machines) // what is made once in a process
	if extra := allocated(1e9) - allocated(machines); extra < touched/2 || extra > 2*touched {
		t.Errorf("a billion clients take %g more bytes than ten, and those that are touched hold %d", extra, touched)
	}
}
