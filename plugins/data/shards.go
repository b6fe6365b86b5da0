package data

import (
	"fmt"
	"slices"

	"github.com/optsweep/optsweep/plugins/data/format"
	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/sdk"
)

func deal(partition Partition, train *Samples, clients int) (sdk.Shards, error) {
	pieces, err := partition.split(train, clients)
	if err != nil {
		return sdk.Shards{}, sdk.Refuse("partition", "%w", err)
	}
	shards := sdk.Shards{Starts: make([]int64, 1, clients+1), Members: slices.Concat(pieces...)}
	for c, rows := range pieces {
		shards.Starts = append(shards.Starts, shards.Starts[c]+int64(len(rows)))
	}
	return shards, nil
}

func describeSplit(shards sdk.Shards) string {
	sizes := make([]int64, len(shards.Starts)-1)
	for c := range sizes {
		sizes[c] = shards.Starts[c+1] - shards.Starts[c]
	}
	least, most := slices.Min(sizes), slices.Max(sizes)
	if least == most {
		return fmt.Sprintf("%d clients with %d rows each", len(sizes), most)
	}
	return fmt.Sprintf("%d clients with %d to %d rows: %s", len(sizes), least, most, format.List(len(sizes), func(c int) string { return fmt.Sprint(sizes[c]) }))
}

// Clients returns the number of different objectives: 1 without a partition.
func (l *Loaded) Clients() int {
	if l.Shards == nil {
		return 1
	}
	return len(l.Shards.Starts) - 1
}

// Members returns a client's rows. There must be Shards.
func (l *Loaded) Members(client int) []int32 {
	return l.Shards.Members[l.Shards.Starts[client]:l.Shards.Starts[client+1]]
}

// Client returns the training samples of one client. There must be Shards.
func (l *Loaded) Client(client int) Samples { return l.Train.pick(l.Members(client)) }

// Weights returns each training row's share in the mean of the clients' objectives.
func (l *Loaded) Weights() []float64 {
	if l.Shards == nil {
		return matrix.Uniform(l.Train.Rows.Count)
	}
	weights := make([]float64, l.Train.Rows.Count)
	for client := range l.Clients() {
		members := l.Members(client)
		for _, i := range members {
			weights[i] += 1 / float64(l.Clients()*len(members))
		}
	}
	return weights
}

// Weighted returns the training samples that any client has, and their weights.
func (l *Loaded) Weighted() (Samples, []float64) {
	weights := l.Weights()
	used := slices.DeleteFunc(matrix.Range(len(weights)), func(i int32) bool { return weights[i] == 0 })
	if len(used) == len(weights) {
		return l.Train, weights
	}
	return l.Train.pick(used), pick(weights, used)
}

// AddEvidentConstants sets those that hold for any model: an exact gradient has no noise, and one
// objective no heterogeneity.
func (l *Loaded) AddEvidentConstants(constants sdk.Constants) {
	if l.BatchSize == sdk.FullBatch {
		constants[sdk.Noise], constants[sdk.NoiseBound] = 0, 0
	}
	if l.Clients() == 1 {
		constants[sdk.Heterogeneity], constants[sdk.HeterogeneityBound] = 0, 0
	}
}
