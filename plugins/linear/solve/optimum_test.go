package solve

import (
	"encoding/json"
	"flag"
	"math"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/optsweep/optsweep/internal/testenv"
	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/plugins/loss"
)

var draws = flag.Int("draws", 2, "random problems of each kind to compare with SciPy")

func matrixOf(rows [][]float64) *matrix.Operator {
	m := matrix.NewDense(len(rows), len(rows[0]))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	m = m.Pack(false)
	return m.Operator()
}

func TestOptimaAgreeWithSciPy(t *testing.T) {
	script := exec.Command(testenv.Python(t, "numpy", "scipy"), "testdata/cases.py", strconv.Itoa(*draws))
	script.Env = append(script.Environ(), "OMP_NUM_THREADS=1")
	out, err := script.Output()
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name, Loss                         string
		Rows                               [][]float64
		Targets, Weights, Start, Minimizer []float64
		Optimum                            float64
		Attained                           bool
	}
	if err := json.Unmarshal(out, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	losses := map[string]loss.Loss{"logistic": loss.Logistic{}, "squared": loss.Squared{}}
	for _, c := range cases {
		got := Minimize(Objective{Rows: matrixOf(c.Rows), Targets: c.Targets, Weights: c.Weights, Loss: losses[c.Loss]}, c.Start)
		// A way to infinity that hides among nearly dependent columns may be beyond float64.
		if !got.Known && (strings.Contains(c.Name, "logistic, pure mixed") || strings.Contains(c.Name, "logistic, pure offset")) {
			continue
		}
		tolerance := 1e-12
		if !c.Attained {
			tolerance = 1e-11
		}
		if !got.Known || math.Abs(got.Value-c.Optimum) > tolerance || (len(got.Point) > 0) != c.Attained {
			t.Errorf("%s: F* is %v, attained: %v (%s); want %v, %v", c.Name, got.Value, len(got.Point) > 0, got.Remark, c.Optimum, c.Attained)
			continue
		}
		for j, want := range c.Minimizer {
			if !got.Nearest || math.Abs(got.Point[j]-want) > 1e-7*(1+math.Abs(want)) {
				t.Errorf("%s: x*[%d] is %v (%s), want %v", c.Name, j, got.Point[j], got.Remark, want)
				break
			}
		}
	}
}

func TestWideSparseProblemNeedsNoSquareMatrix(t *testing.T) {
	// Orthogonal rows a_i = c_i·(e_2i + e_2i+1) make ridge regression solvable by hand.
	const n, l2 = 100_000, 1e-5
	rows, targets, want := matrix.NewSparse(1<<22, n, 2*n), make([]float64, n), make([]float64, n)
	for i := range n {
		c := math.Pow(10, float64(i%9-4))
		rows.Append(2*i, c)
		rows.Append(2*i+1, c)
		rows.EndRow()
		targets[i] = float64(i%7 - 3)
		want[i] = targets[i] * targets[i] / 2 * l2 / (2*c*c/n + l2) / n
	}
	got := Minimize(Objective{rows.Operator(), targets, matrix.Uniform(n), loss.Squared{}, l2}, nil)
	if !got.Known || math.Abs(got.Value-matrix.Total(want)) > 1e-12 || len(got.Point) != rows.Dimension {
		t.Errorf("F* is %v (%s), want %v", got.Value, got.Remark, matrix.Total(want))
	}
}

func TestNearlyDependentColumnsAreRightOrUnknown(t *testing.T) {
	// The second column is 1 + ε·target, so the fit is exact however small ε is.
	for k := 4; k <= 40; k += 4 {
		var rows [][]float64
		var targets []float64
		for i := range 50 {
			targets = append(targets, float64(i%5))
			rows = append(rows, []float64{1, 1 + math.Ldexp(targets[i], -k)})
		}
		got := Minimize(Objective{matrixOf(rows), targets, matrix.Uniform(50), loss.Squared{}, 0}, nil)
		if got.Known && got.Value > 1e-12 || !got.Known && k <= 16 {
			t.Errorf("at ε = 2^-%d, F* is %v (%s), want 0", k, got.Value, got.Remark)
		}
	}
}

func TestLowerSpectrum(t *testing.T) {
	for name, c := range map[string]struct {
		rows [][]float64
		want Spectrum
	}{
		"full rank":    {[][]float64{{2, 0}, {0, 4}}, Spectrum{2, 2}},
		"dependent":    {[][]float64{{1, 1}, {1, 1}}, Spectrum{0, 2}},
		"wide":         {[][]float64{{1, 1, 0}, {0, 0, 4}}, Spectrum{0, 1}},
		"empty column": {[][]float64{{2, 0}, {2, 0}}, Spectrum{0, 4}},
		// The least eigenvalue is lost in rounding, and must not be taken for a zero.
		"badly scaled":       {[][]float64{{1, 0}, {0, 1e-9}}, Spectrum{}},
		"wide, badly scaled": {[][]float64{{1, 1, 0}, {0, 0, 1e-9}}, Spectrum{}},
	} {
		got, err := LowerSpectrum(matrixOf(c.rows), matrix.Uniform(2))
		below := func(got, want float64) bool { return got <= want && got >= want*(1-1e-12) }
		if err != nil || !below(got.Least, c.want.Least) || !below(got.LeastPositive, c.want.LeastPositive) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, c.want)
		}
	}
}
