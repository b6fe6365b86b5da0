package schema

import (
	"reflect"
	"testing"
)

func TestCloneSharesNoAttribute(t *testing.T) {
	type block struct {
		Count *int `param:"count"`
	}
	type method struct {
		Rows   [][]float64 `param:"rows"`
		Absent *int        `param:"absent"`
		Number any         `param:"number"`
		Typed  any         `block:"typed"`
		Many   []block     `block:"many"`
	}
	fresh := func() *method {
		return &method{Rows: [][]float64{{1, 2}}, Number: 3.0, Typed: &block{new(4)}, Many: []block{{new(5)}}}
	}
	original := fresh()
	clone := Clone(original).(*method)
	if !reflect.DeepEqual(clone, original) {
		t.Fatalf("the clone is %+v", clone)
	}
	clone.Rows[0][1], *clone.Typed.(*block).Count, *clone.Many[0].Count = 0, 0, 0
	if !reflect.DeepEqual(original, fresh()) {
		t.Errorf("writing to the clone made the original %+v", original)
	}
}
