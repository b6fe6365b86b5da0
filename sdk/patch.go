package sdk

import (
	"slices"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
)

// On wide sparse data, a machine's round touches few of the coordinates. Its vectors are then kept as
// patched copies of the server's: the next machine only undoes the patch, and a message is only the
// patch. So a round makes a few passes over the coordinates, and not a few for each machine.

// A copying says that a vector's columns are those of origin, except at the entries of some rows.
type copying struct {
	origin *vector
	// round is when they were copied, and copied how many.
	round, copied int
	// touched has the rows of each stream, unless everywhere is set.
	touched    [][]kernel.Span
	everywhere bool
}

// A patcher is what a scope needs to keep patched copies.
type patcher struct {
	engine *engine
	// model is the one whose rows patches list.
	model *linearOracle
	// unseen has a 1 for each coordinate, except while they are listed.
	unseen      []uint8
	coordinates []int32
	taken       []float64
	column      [1][]float64
}

// worthPatching reports whether so many queries touch only a small part of a vector.
func (p profile) worthPatching(queries int) bool {
	return p.reach > 0 && 8*p.reach*float64(queries) <= 1
}

// copyOf sets v to origin, which is the server's.
func (s *scope) copyOf(v, origin *vector) {
	c, e := &v.copying, s.patcher.engine
	if s.settle(); c.origin == origin && c.round == e.round && c.copied >= s.n && !c.everywhere {
		s.eachTouched(v, 0, len(c.touched), func(column int, coordinates []int32) {
			s.putAt(v.columns[column], coordinates, s.takeAt(&s.patcher.taken, origin.columns[column], coordinates))
		})
	} else {
		s.combine(v, appendTerm(s.whole[:0], origin, 1, nil))
		c.origin, c.round, c.copied, c.everywhere = origin, e.round, s.n, false
	}
	if c.touched == nil {
		c.touched = make([][]kernel.Span, s.tile*len(e.seeds))
	}
	for stream := range c.touched {
		c.touched[stream] = c.touched[stream][:0]
	}
	v.form = stored
}

// touch notes the rows that are added to v, so many for each stream.
func (v *vector) touch(o *linearOracle, picks []kernel.Span, each int) {
	if c := &v.copying; c.origin != nil {
		v.scope.patcher.note(c, o, picks, each)
	}
}

func (p *patcher) note(c *copying, o *linearOracle, picks []kernel.Span, each int) {
	if p.model == nil && o.Rows.Sparse() {
		p.model = o
	}
	if o != p.model { // an oracle may wrap several
		c.everywhere = true
		return
	}
	for stream := range len(picks) / each {
		c.touched[stream] = append(c.touched[stream], picks[stream*each:][:each]...)
	}
}

// eachTouched calls f for each column of some streams, with the coordinates of v that may have changed.
func (s *scope) eachTouched(v *vector, stream, end int, f func(column int, coordinates []int32)) {
	p := s.patcher
	for perStream := p.engine.share / s.width; stream < end; stream++ {
		p.coordinates = p.coordinates[:0]
		for j := 0; v.copying.everywhere && j < s.dim; j++ {
			p.coordinates = append(p.coordinates, int32(j))
		}
		if !v.copying.everywhere {
			p.listOnce(v.copying.touched[stream])
		}
		for column := stream * perStream; len(p.coordinates) > 0 && column < (stream+1)*perStream; column++ {
			f(column, p.coordinates)
		}
	}
}

// listOnce lists the coordinates that the rows have.
func (p *patcher) listOnce(rows []kernel.Span) {
	for _, row := range rows {
		n, indices := len(p.coordinates), p.model.Rows.Indices[row.Start:row.End]
		list := slices.Grow(p.coordinates, len(indices))[:n+len(indices)]
		for _, j := range indices {
			list[n], n, p.unseen[j] = j, n+int(p.unseen[j]), 0 // a branch would be mispredicted
		}
		p.coordinates = list[:n]
	}
	for _, j := range p.coordinates {
		p.unseen[j] = 1
	}
}

// takeAt returns a column's floats at the coordinates, in whole blocks.
func (l *layout) takeAt(room *[]float64, column []float64, coordinates []int32) []float64 {
	taken := sized(room, kernel.Pad(len(coordinates)*l.width))
	for i, j := range coordinates {
		l.move(taken, i, column, int(j))
	}
	return taken
}

// putAt undoes takeAt.
func (l *layout) putAt(column []float64, coordinates []int32, taken []float64) {
	for i, j := range coordinates {
		l.move(column, int(j), taken, i)
	}
}

// move copies all lanes of one coordinate.
func (l *layout) move(to []float64, i int, from []float64, j int) {
	if l.width == 1 {
		to[i] = from[j]
		return
	}
	lanes := [kernel.Block]float64(from[j*kernel.Block:])
	*(*[kernel.Block]float64)(to[i*kernel.Block:]) = lanes
}

// startGradient sets g to the l2 term of a gradient at point, as a patched copy if it can be one. It
// returns what the rows must be multiplied by to be added to its columns.
func (s *scope) startGradient(g, point *vector, l2 float64) (factor float64, ok bool) {
	switch {
	case s.patcher == nil || point.scope == s || l2 != 0 && kernel.OutOfScale(l2):
		return 0, false
	case l2 == 0:
		s.copyOf(g, s.patcher.engine.zeros)
		return 1, true
	}
	s.copyOf(g, point)
	s.startScale(g, min(s.sharedPeriod, s.padded()))
	fill(g.scale, l2)
	return 1 / l2, true
}
