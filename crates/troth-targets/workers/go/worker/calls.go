package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

type reference struct{ File, Module, Name string }

// binding is a bound function, ready to be called.
type binding struct {
	request
	code         reflect.Value
	makeReceiver func() reflect.Value
	receiverKey  any
	// The places of the spec's arguments among the function's.
	first    int
	decoders []decoder
}

// The current case's receivers, by what made them.
var receivers = map[any]reflect.Value{}
var errorType, contextType = reflect.TypeFor[error](), reflect.TypeFor[context.Context]()

func find(wanted *reference) reflect.Value {
	for _, entry := range packages[cmp.Or(wanted.File, wanted.Module)] {
		if entry.Role == "function" && entry.Name == wanted.Name {
			return reflect.ValueOf(entry.Value)
		}
	}
	panic(because("failed", "%s has no function `%s`, or it is generic", wanted.Module, wanted.Name))
}

// invoke calls a function and takes its last result apart if that is an error. A lone result of the code's own error
// type is taken as a value, unless the function may refuse.
func invoke(code reflect.Value, given []reflect.Value, mayRefuse bool) ([]reflect.Value, error) {
	call := code.Call
	if code.Type().IsVariadic() && len(given) == code.Type().NumIn() {
		call = code.CallSlice
	}
	results := call(given)
	last := len(results) - 1
	if last < 0 || !results[last].Type().Implements(errorType) || last == 0 && !mayRefuse && results[0].Type() != errorType {
		return results, nil
	} else if results[last].IsZero() {
		return results[:last], nil
	}
	return nil, results[last].Interface().(error)
}

func hook(wanted *reference) func() reflect.Value {
	if wanted == nil {
		return func() reflect.Value { return reflect.Value{} }
	}
	code := find(wanted)
	if code.Type().NumIn() > 0 && !code.Type().IsVariadic() {
		panic(because("failed", "`%s` must take no arguments", wanted.Name))
	}
	return func() reflect.Value {
		results, err := invoke(code, nil, false)
		if err != nil {
			panic(because("failed", "%s: %v", wanted.Name, err))
		}
		return append(results, reflect.Value{})[0]
	}
}

func bind(load request) *binding {
	b := &binding{request: load, code: find(load.Function)}
	t := b.code.Type()
	if strings.Contains(load.Function.Name, ".") && (load.Receiver != nil || t.NumIn() > len(load.Parameters)) {
		b.first, b.receiverKey = 1, t.In(0)
		b.makeReceiver = func() reflect.Value { return reflect.New(t.In(0).Elem()) }
		if load.Receiver != nil {
			maker := hook(load.Receiver)
			b.receiverKey, b.makeReceiver = *load.Receiver, func() reflect.Value { return opened(maker()).Addr() }
		}
	}
	if b.first < t.NumIn() && t.In(b.first) == contextType {
		b.first++
	}
	if spare := t.NumIn() - b.first - len(load.Parameters); spare != 0 && !(spare == 1 && t.IsVariadic()) {
		panic(because("failed", "`%s` does not take %d arguments", load.Function.Name, len(load.Parameters)))
	}
	builder := arguments{load.Within != nil, map[pairing]*decoder{}}
	for place, parameter := range load.Parameters {
		b.decoders = append(b.decoders, builder.decoder(parameter.Shape, t.In(b.first+place)))
	}
	return b
}

func (b *binding) call(values []any) any {
	given := make([]reflect.Value, 0, b.first+len(values))
	if b.makeReceiver != nil {
		if !receivers[b.receiverKey].IsValid() {
			receivers[b.receiverKey] = b.makeReceiver()
		}
		given = append(given, receivers[b.receiverKey])
	}
	if len(given) < b.first {
		given = append(given, reflect.ValueOf(context.Background()))
	}
	for place, wire := range values {
		given = append(given, reflect.New(b.code.Type().In(len(given))).Elem())
		b.decoders[place](wire, given[len(given)-1])
	}
	result := &shapes[b.Result]
	results, err := invoke(b.code, given, b.Fallible || result.Kind == "unit")
	if err != nil {
		return b.refusal(err)
	}
	if len(results) == 1 && results[0].Kind() == reflect.Chan && !results[0].IsNil() {
		results[0], _ = results[0].Recv()
		if err, isError := results[0].Interface().(error); isError && !results[0].IsZero() {
			return b.refusal(err)
		}
	}
	switch {
	case b.Fallible && result.Kind == "unit" && slices.ContainsFunc(results, readsAsRefusal):
		return because("unfit", "expected Ok(()), got a refusal that is no error: %.200s", fmt.Sprint(results[0]))
	case len(results) == 0 || result.Kind == "unit":
		return encode(b.Result, reflect.Value{})
	case len(results) == 1:
		return encode(b.Result, results[0])
	case len(results) == 2 && result.Kind == "option" && results[1].Kind() == reflect.Bool:
		if !results[1].Bool() {
			return nil
		}
		return encode(result.Item, results[0])
	}
	all := make([]any, len(results))
	for place, one := range results {
		all[place] = one.Interface()
	}
	return encode(b.Result, reflect.ValueOf(all))
}

// readsAsRefusal says whether a result is false, or a struct whose error is set.
func readsAsRefusal(returned reflect.Value) bool {
	value := opened(returned)
	if value.Kind() == reflect.Struct {
		path := fieldNamed(value.Type(), "error")
		return path != nil && !at(value, path...).IsZero()
	}
	return value.Kind() == reflect.Bool && !value.Bool()
}

// refusal ties an error to the item of `raises` that names its type or the variable that holds it.
func (b *binding) refusal(err error) problem {
	refused := because("refused", "%.2000s", err.Error())
	for index, qualified := range b.Raises {
		name := qualified[strings.LastIndex(qualified, ".")+1:]
		isNamed := false
		for _, entry := range declared {
			held, isError := entry.Value.(error)
			isNamed = isNamed || isError && entry.Role != "type" && entry.Name == name && errors.Is(err, held)
		}
		for inner := err; inner != nil; inner = errors.Unwrap(inner) {
			isNamed = isNamed || strings.HasSuffix(reflect.TypeOf(inner).String(), "."+name)
		}
		if isNamed && refused.Raises == nil {
			refused.Raises = &index
		}
	}
	return refused
}

// guarded gives what the work gives, or the problem that it panics with.
func guarded(work func() any) (reply any) {
	defer func() {
		if thrown := recover(); thrown != nil {
			if _, isKnown := thrown.(problem); !isKnown {
				thrown = because("failed", "panic with %T: %.2000s%s", thrown, fmt.Sprint(thrown), userFrames())
			}
			reply = thrown
		}
	}()
	return work()
}

func userFrames() (trace string) {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for frame, more := frames.Next(); more && !strings.HasPrefix(frame.Function, "reflect."); frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			trace += fmt.Sprintf("\n  at %s (%s:%d)", frame.Function, frame.File, frame.Line)
		}
	}
	return trace
}
