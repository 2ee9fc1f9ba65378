package worker

import (
	"reflect"
	"slices"
)

// operation is a method of an action's context.
type operation struct {
	Name       string
	Parameters []int
	Result     *int
}

// conversation is one call of an action. What it asks of its context is noted, and answered from a list that Troth sends.
type conversation struct {
	transcript, answers []any
	isClosed            bool
}

var current = &conversation{transcript: []any{}}

func takeTranscript() []any {
	taken := current.transcript
	current = &conversation{transcript: []any{}}
	return taken
}

// context fills a struct of functions, since no interface can be implemented at run time.
func (a arguments) context(s *shape, t reflect.Type) decoder {
	if t.Kind() != reflect.Struct {
		panic(because("failed", "an action's context is a struct of functions, not %v", t))
	}
	filled := reflect.New(t).Elem()
	for _, field := range reflect.VisibleFields(t) {
		if field.Type.Kind() == reflect.Func {
			at(filled, field.Index...).Set(reflect.MakeFunc(field.Type, a.method(s, field)))
		}
	}
	return func(wire any, into reflect.Value) {
		current.answers = wire.([]any)
		into.Set(filled)
	}
}

func (a arguments) method(s *shape, field reflect.StructField) func([]reflect.Value) []reflect.Value {
	index := slices.IndexFunc(s.Operations, func(one operation) bool { return plain(one.Name) == plain(field.Name) })
	if index < 0 {
		return func([]reflect.Value) []reflect.Value { panic(current.stop(because("failed", "%s", field.Name))) }
	}
	wanted, t := s.Operations[index], field.Type
	// A `context.Context` may come first.
	first := t.NumIn() - len(wanted.Parameters)
	if first != 0 && (first != 1 || t.In(0) != contextType) || wanted.Result != nil && t.NumOut() == 0 {
		panic(because("failed", "`%s` does not have the parameters and result of `%s`", field.Name, wanted.Name))
	}
	answer := a.answer(wanted.Result, t)
	return func(given []reflect.Value) []reflect.Value {
		results := make([]reflect.Value, t.NumOut())
		for place := range results {
			results[place] = reflect.New(t.Out(place)).Elem()
		}
		current.ask(func() bool {
			entry := []any{index}
			for place, parameter := range wanted.Parameters {
				entry = append(entry, encode(parameter, given[first+place]))
			}
			current.transcript = append(current.transcript, entry)
			if answer != nil && len(current.answers) > 0 {
				answer(current.answers[0], results)
				current.answers = current.answers[1:]
				return true
			}
			return answer == nil
		})
		return results
	}
}

// answer fills a function's results from a wire value. An Option may be a value and a bool.
func (a arguments) answer(result *int, t reflect.Type) func(wire any, results []reflect.Value) {
	if result == nil {
		return nil
	}
	if s := &shapes[*result]; s.Kind == "option" && t.NumOut() > 1 && t.Out(1).Kind() == reflect.Bool {
		item := a.decoder(s.Item, t.Out(0))
		return func(wire any, results []reflect.Value) {
			if results[1].SetBool(wire != nil); wire != nil {
				item(wire, results[0])
			}
		}
	}
	whole := a.decoder(*result, t.Out(0))
	return func(wire any, results []reflect.Value) { whole(wire, results[0]) }
}

// ask stops the code unless the work says that it can go on.
func (c *conversation) ask(work func() bool) {
	if c.isClosed {
		panic(c.stop())
	}
	switch outcome := guarded(func() any { return work() }); outcome {
	case true:
	case false:
		panic(c.stop())
	default:
		panic(c.stop(outcome))
	}
}

// stop closes the transcript, so that nothing more that the code does counts.
func (c *conversation) stop(last ...any) problem {
	if !c.isClosed {
		c.transcript, c.isClosed = append(c.transcript, last...), true
	}
	return because("failed", "stopped")
}
