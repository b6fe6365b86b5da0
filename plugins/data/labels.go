package data

import (
	"fmt"
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/data/format"
	"github.com/optsweep/optsweep/plugins/data/matrix"
)

// An Encoding is what a model needs its labels to be.
type Encoding int

const (
	// Numbers keeps numeric labels as they are. Two text classes become ±1.
	Numbers Encoding = iota
	// Signs makes the larger of two labels +1 and the other −1, and multiplies each row by its sign.
	Signs
	// Classes numbers the labels from 0 in ascending order.
	Classes
)

// encode rewrites the labels, and returns the number of classes, or 0 for numbers.
func (d *draft) encode(encoding Encoding) (int, error) {
	if encoding == Numbers && len(d.labelTexts) == 0 {
		d.note("labels", "numbers from %g to %g, used as they are", slices.Min(d.train.Labels), slices.Max(d.train.Labels))
		return 0, nil
	}
	classes, _ := rowsByValue(slices.Concat(d.train.Labels, d.test.Labels))
	codes, err := d.codes(encoding, classes)
	if err != nil {
		return 0, err
	}
	counts := make([]int, len(classes))
	for _, part := range d.parts() {
		for i, label := range part.Labels {
			k, _ := slices.BinarySearch(classes, label)
			part.Labels[i] = codes[k]
			if encoding == Signs {
				matrix.Scale(part.Rows.Row(i), codes[k])
			}
			if part == &d.train {
				counts[k]++
			}
		}
	}
	verb := "%+g"
	if encoding == Classes {
		verb = "class %g"
	}
	d.note("labels", "%s", format.List(len(classes), func(k int) string {
		return fmt.Sprintf("%s → "+verb+" (%d rows)", d.show(classes[k]), codes[k], counts[k])
	}))
	return len(classes), nil
}

// codes returns what each class becomes.
func (d *draft) codes(encoding Encoding, classes []float64) ([]float64, error) {
	fractional := slices.ContainsFunc(classes, func(label float64) bool { return label != math.Trunc(label) })
	switch {
	case encoding == Classes && (len(classes) > maxClasses || len(classes) > 2 && fractional):
		return nil, fmt.Errorf("the labels (%s) are not classes: these are texts or whole numbers, up to %d different ones",
			d.showAll(classes), maxClasses)
	case encoding == Classes && len(classes) == 1:
		return nil, fmt.Errorf("every row has the label %s, but this problem needs two classes or more", d.show(classes[0]))
	case encoding == Classes:
		codes := make([]float64, len(classes))
		for k := range codes {
			codes[k] = float64(k)
		}
		return codes, nil
	case len(classes) > 2:
		return nil, fmt.Errorf(`there are %d classes (%s), not two; choose or group them with transform "classes", or use problem "softmax"`,
			len(classes), d.showAll(classes))
	case len(classes) == 2:
		return []float64{-1, 1}, nil
	case classes[0] <= 0 && len(d.labelTexts) == 0:
		return []float64{-1}, nil
	}
	return []float64{1}, nil
}
