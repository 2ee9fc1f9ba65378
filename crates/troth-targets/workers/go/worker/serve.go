// Package worker is Troth's Go worker. It answers the messages of docs/protocol.md.
package worker

import (
	"encoding/json"
	"os"
	"reflect"
)

type request struct {
	Type                             string
	ID, Count, Result                int
	Fresh, Action, Fallible          bool
	Arguments                        []any
	Shapes                           []shape
	Setup, Reset, Function, Receiver *reference
	Parameters                       []field
	Raises                           []string
	Within                           *float64
}

var bindings = map[int]*binding{}
var reset func() reflect.Value

// Serve answers until Troth closes the connection, and then exits.
func Serve() {
	requests, replies := json.NewDecoder(os.NewFile(3, "requests")), json.NewEncoder(os.NewFile(4, "replies"))
	requests.UseNumber()
	for {
		var next request
		if requests.Decode(&next) != nil || replies.Encode(answer(next)) != nil {
			os.Exit(1)
		}
	}
}

func answer(next request) any {
	if next.Type == "call" {
		return callAll(bindings[next.ID], next)
	}
	reply := guarded(func() any {
		if next.Type == "start" {
			shapes = next.Shapes
			hook(next.Setup)()
			reset = hook(next.Reset)
			return false
		}
		bindings[next.ID] = bind(next)
		return bindings[next.ID].makeReceiver != nil
	})
	if cause, isBlocked := reply.(problem); isBlocked {
		return map[string]any{"type": "blocked", "message": cause.Message}
	}
	return map[string]any{"type": "ready", "receiver": reply}
}

func callAll(b *binding, batch request) []any {
	replies, width := make([]any, batch.Count), len(b.decoders)
	for call := range replies {
		replies[call] = guarded(func() any {
			if batch.Fresh {
				clear(receivers)
				reset()
			}
			return b.call(batch.Arguments[call*width:][:width])
		})
		if stopped, isProblem := replies[call].(problem); isProblem && stopped.refusal != nil {
			replies[call] = b.refusal(stopped.refusal)
		}
		if b.Action {
			replies[call] = []any{takeTranscript(), replies[call]}
		}
	}
	return replies
}
