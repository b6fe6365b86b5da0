package schema

import "reflect"

// Clone is like New, and the copy shares nothing that its attributes and blocks refer to.
func Clone(prototype any) any {
	clone := New(prototype)
	unshare(reflect.ValueOf(clone).Elem())
	return clone
}

func unshare(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for _, f := range Fields(v.Type()) {
			unshare(v.FieldByIndex(f.Index))
		}
	case kind == reflect.Pointer && !v.IsNil():
		own := reflect.New(v.Type().Elem())
		own.Elem().Set(v.Elem())
		unshare(own.Elem())
		v.Set(own)
	case kind == reflect.Slice && v.Len() > 0:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	case kind == reflect.Interface && v.Elem().Kind() == reflect.Pointer:
		v.Set(reflect.ValueOf(Clone(v.Interface())))
	}
}
