package worker

import (
	"cmp"
	"reflect"
)

// A decoder fills a zero value from a wire value.
type decoder func(wire any, into reflect.Value)

type pairing struct {
	shape    int
	declared reflect.Type
}

// arguments builds the decoders for the types that the code declares.
type arguments struct {
	isTolerant bool
	known      map[pairing]*decoder
}

func (a arguments) decoder(index int, t reflect.Type) decoder {
	if knot := a.known[pairing{index, t}]; knot != nil {
		return func(wire any, into reflect.Value) { (*knot)(wire, into) }
	}
	knot := new(decoder)
	a.known[pairing{index, t}] = knot
	if *knot = a.build(index, t); *knot == nil {
		panic(because("failed", "%v cannot stand for %v", t, &shapes[index]))
	}
	return *knot
}

func (a arguments) build(index int, t reflect.Type) decoder {
	s, kind := &shapes[index], t.Kind()
	switch {
	case s.Kind == "option":
		item := a.decoder(s.Item, t)
		return func(wire any, into reflect.Value) {
			if wire != nil {
				item(wire, into)
			} else {
				hold(kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map, into, "None")
			}
		}
	case kind == reflect.Pointer:
		inner := a.decoder(index, t.Elem())
		return func(wire any, into reflect.Value) {
			into.Set(reflect.New(t.Elem()))
			inner(wire, into.Elem())
		}
	case s.Kind == "context":
		return a.context(s, t)
	case (s.Kind == "list" || s.Kind == "set") && kind == reflect.Slice:
		return items(a.decoder(s.Item, t.Elem()))
	case s.Kind == "map" && kind == reflect.Slice && t.Elem().Kind() == reflect.Struct:
		return items(a.inOrder([]int{s.Key, s.Value}, t.Elem()))
	case s.Kind == "set" && kind == reflect.Map && (t.Elem().Kind() == reflect.Bool || t.Elem().Size() == 0):
		key := a.decoder(s.Item, t.Key())
		return entries(func(wire any, name, value reflect.Value) {
			if key(wire, name); value.Kind() == reflect.Bool {
				value.SetBool(true)
			}
		})
	case s.Kind == "map" && kind == reflect.Map:
		key, item := a.decoder(s.Key, t.Key()), a.decoder(s.Value, t.Elem())
		return entries(func(wire any, name, value reflect.Value) {
			key(wire.([]any)[0], name)
			item(wire.([]any)[1], value)
		})
	case s.Kind == "tuple" && kind == reflect.Struct:
		return a.inOrder(s.Items, t)
	case s.Kind == "record" && kind == reflect.Struct:
		return a.byName(s.Fields, t)
	case s.Kind == "enum":
		return a.enumeration(s, t)
	}
	return scalarDecoder(s.Kind, t, a.isTolerant)
}

func items(item decoder) decoder {
	return func(wire any, into reflect.Value) {
		all := wire.([]any)
		into.Set(reflect.MakeSlice(into.Type(), len(all), len(all)))
		for index, one := range all {
			item(one, into.Index(index))
		}
	}
}

func entries(entry func(wire any, key, value reflect.Value)) decoder {
	return func(wire any, into reflect.Value) {
		into.Set(reflect.MakeMap(into.Type()))
		for _, one := range wire.([]any) {
			key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
			entry(one, key, value)
			into.SetMapIndex(key, value)
		}
	}
}

func (a arguments) inOrder(parts []int, t reflect.Type) decoder {
	if t.Kind() != reflect.Struct || t.NumField() != len(parts) {
		panic(because("failed", "%v is not a struct of %d fields", t, len(parts)))
	}
	fields := make([]field, len(parts))
	for place, part := range parts {
		fields[place] = field{t.Field(place).Name, part}
	}
	return a.byName(fields, t)
}

func (a arguments) byName(fields []field, t reflect.Type) decoder {
	paths, decoders := make([][]int, len(fields)), make([]decoder, len(fields))
	for place, field := range fields {
		if paths[place] = fieldNamed(t, field.Name); paths[place] == nil {
			panic(because("failed", "the field `%s` has no counterpart in %v", field.Name, t))
		}
		decoders[place] = a.decoder(field.Shape, t.FieldByIndex(paths[place]).Type)
	}
	return func(wire any, into reflect.Value) {
		for place, one := range wire.([]any) {
			decoders[place](one, at(into, paths[place]...))
		}
	}
}

func (a arguments) enumeration(s *shape, t reflect.Type) decoder {
	constants, variants := s.constants(t), make([]decoder, len(s.Variants))
	for index, v := range s.Variants {
		constant, isKnown := constants[index]
		if !isKnown && t.Kind() == reflect.String && len(constants) == 0 {
			constant, isKnown = reflect.ValueOf(cmp.Or(v.Spelling, v.Name)).Convert(t), true
		}
		if isKnown && len(v.Payload) == 0 {
			variants[index] = func(_ any, into reflect.Value) { into.Set(constant) }
		} else if variants[index] = a.implementation(s, index, t); variants[index] == nil {
			panic(because("failed", "the variant `%s` has no counterpart in %v", v.Name, t))
		}
	}
	return func(wire any, into reflect.Value) {
		all, hasPayload := wire.([]any)
		if !hasPayload {
			all = []any{wire}
		}
		variants[whole(all[0])](all[1:], into)
	}
}

// implementation finds the struct that stands for a variant, among those that implement an interface.
func (a arguments) implementation(s *shape, index int, t reflect.Type) decoder {
	for _, entry := range declared {
		pointer := reflect.TypeOf(entry.Value)
		if entry.Role != "type" || t.Kind() != reflect.Interface || !pointer.Implements(t) || s.variantNamed(entry.Name, t) != index {
			continue
		}
		fill, isByValue := a.inOrder(s.Variants[index].Payload, pointer.Elem()), pointer.Elem().Implements(t)
		return func(wire any, into reflect.Value) {
			made := reflect.New(pointer.Elem())
			if fill(wire, made.Elem()); isByValue {
				made = made.Elem()
			}
			into.Set(made)
		}
	}
	return nil
}
