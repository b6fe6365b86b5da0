package data

import (
	"errors"
	"fmt"
	"slices"

	"github.com/optsweep/optsweep/plugins/data/format"
	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/sdk"
)

// ChooseClasses keeps the rows of some classes, and can group several classes into one.
var ChooseClasses = sdk.DefineBlock("classes", chooseClasses{})

type chooseClasses struct {
	Keep   []any   `param:"keep" optional:"true" doc:"The labels to keep."`
	Groups [][]any `param:"groups" optional:"true" doc:"In place of keep, lists of labels that each become one class, in this order: of two, the second is +1."`
}

func (c chooseClasses) apply(d *draft) error {
	if (len(c.Keep) == 0) == (len(c.Groups) == 0) {
		return errors.New("give either keep or groups")
	}
	groups := c.Groups
	if len(groups) == 0 {
		groups = [][]any{c.Keep}
	}
	groupOf, names, err := d.findClasses(groups)
	if err != nil {
		return err
	}
	for _, part := range d.parts() {
		rows := slices.DeleteFunc(matrix.Range(part.Rows.Count), func(i int32) bool {
			_, kept := groupOf[part.Labels[i]]
			return !kept
		})
		if len(rows) == 0 {
			return errors.New("no test row has any of these labels")
		}
		if len(rows) < part.Rows.Count {
			*part = part.pick(rows)
		}
		if len(c.Groups) == 0 {
			continue
		}
		if len(part.Origins) == 0 {
			part.Origins = slices.Clone(part.Labels)
		}
		for i, label := range part.Labels {
			part.Labels[i] = float64(groupOf[label])
		}
	}
	if len(c.Groups) > 0 {
		d.labelTexts = names
	}
	return nil
}

// findClasses returns the group of each label that is listed, and a name for each group.
func (d *draft) findClasses(groups [][]any) (groupOf map[float64]int, names []string, err error) {
	present, _ := rowsByValue(d.train.Labels)
	groupOf = map[float64]int{}
	for g, group := range groups {
		if len(group) == 0 {
			return nil, nil, fmt.Errorf("group %d is empty", g+1)
		}
		for _, class := range group {
			k := slices.IndexFunc(present, func(label float64) bool {
				if len(d.labelTexts) > 0 {
					return d.labelTexts[int(label)] == fmt.Sprint(class)
				}
				return fmt.Sprint(label) == fmt.Sprint(class)
			})
			if k < 0 {
				return nil, nil, fmt.Errorf("no training row has the label %#v; the labels are %s", class, d.showAll(present))
			}
			if _, twice := groupOf[present[k]]; twice {
				return nil, nil, fmt.Errorf("the label %#v is listed twice", class)
			}
			groupOf[present[k]] = g
		}
		names = append(names, format.List(len(group), func(k int) string { return fmt.Sprint(group[k]) }))
	}
	return groupOf, names, nil
}
