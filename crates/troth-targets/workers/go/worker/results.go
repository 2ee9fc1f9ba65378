package worker

import (
	"reflect"
	"strings"
)

var (
	fieldPaths = map[pairing][][]int{}
	variants   = map[pairing]map[any]int{}
)

// opened looks through pointers and interfaces, and gives a value with an address. For nil it is invalid.
func opened(value reflect.Value) reflect.Value {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() || value.CanAddr() {
		return value
	}
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return copied
}

func each(value reflect.Value, encode func(reflect.Value) any) []any {
	all := make([]any, value.Len())
	for index := range all {
		all[index] = encode(value.Index(index))
	}
	return all
}

// encode turns what the code returns into a wire value.
func encode(index int, returned reflect.Value) any {
	s, value := &shapes[index], opened(returned)
	kind := value.Kind()
	isNil := !value.IsValid() || (returned.Kind() == reflect.Slice || returned.Kind() == reflect.Map) && returned.IsNil()
	switch {
	case s.Kind == "unit" || s.Kind == "option" && isNil:
		return nil
	case s.Kind == "option":
		return encode(s.Item, value)
	case !value.IsValid():
		panic(because("unfit", "expected %v, got nil", s))
	case (s.Kind == "list" || s.Kind == "set") && (kind == reflect.Slice || kind == reflect.Array):
		return each(value, func(item reflect.Value) any { return encode(s.Item, item) })
	case s.Kind == "map" && kind == reflect.Slice:
		return each(value, func(pair reflect.Value) any { return inOrder([]int{s.Key, s.Value}, opened(pair)) })
	case (s.Kind == "set" || s.Kind == "map") && kind == reflect.Map:
		all := []any{}
		for entry := value.MapRange(); entry.Next(); {
			if s.Kind == "map" {
				all = append(all, []any{encode(s.Key, entry.Key()), encode(s.Value, entry.Value())})
			} else if entry.Value().Kind() != reflect.Bool || entry.Value().Bool() {
				all = append(all, encode(s.Item, entry.Key()))
			}
		}
		return all
	case s.Kind == "tuple":
		return inOrder(s.Items, value)
	case s.Kind == "record" && kind == reflect.Struct:
		return record(index, value)
	case s.Kind == "enum":
		if found := variantOf(index, value); found >= 0 && !s.hasPayloads() {
			return found
		} else if found >= 0 {
			return append([]any{found}, inOrder(s.Variants[found].Payload, value)...)
		}
	default:
		if wire := scalar(s.Kind, value); wire != nil {
			return wire
		}
	}
	panic(because("unfit", "expected %v, got %.200s", s, printed(value)))
}

func inOrder(parts []int, value reflect.Value) []any {
	all := make([]any, len(parts))
	for place, part := range parts {
		if value.Kind() == reflect.Struct && value.NumField() == len(parts) {
			all[place] = encode(part, at(value, place))
		} else if (value.Kind() == reflect.Slice || value.Kind() == reflect.Array) && value.Len() == len(parts) {
			all[place] = encode(part, value.Index(place))
		} else {
			panic(because("unfit", "expected %d values, got %v", len(parts), value))
		}
	}
	return all
}

func record(index int, value reflect.Value) []any {
	s, key := &shapes[index], pairing{index, value.Type()}
	paths, isKnown := fieldPaths[key]
	if !isKnown {
		for _, field := range s.Fields {
			if paths = append(paths, fieldNamed(value.Type(), field.Name)); paths[len(paths)-1] == nil {
				panic(because("unfit", "the field `%s` of %v is missing", field.Name, s))
			}
		}
		fieldPaths[key] = paths
	}
	all := make([]any, len(paths))
	for place, path := range paths {
		all[place] = encode(s.Fields[place].Shape, at(value, path...))
	}
	return all
}

func variantOf(index int, value reflect.Value) int {
	s, t := &shapes[index], value.Type()
	if t.Kind() == reflect.Struct || !t.Comparable() {
		name, _, _ := strings.Cut(t.Name(), "[")
		return s.variantNamed(name, t)
	}
	known := variants[pairing{index, t}]
	if known == nil {
		known = map[any]int{}
		for found, constant := range s.constants(t) {
			known[constant.Interface()] = found
		}
		variants[pairing{index, t}] = known
	}
	if found, isKnown := known[value.Interface()]; isKnown {
		return found
	} else if len(known) > 0 {
		return -1
	}
	return s.variantSpelt(printed(value), t)
}
