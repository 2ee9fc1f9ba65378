package worker

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

type field struct {
	Name  string
	Shape int
}

type variant struct {
	Name, Spelling string
	Payload        []int
}

type shape struct {
	Kind, Name       string
	Item, Key, Value int
	Items            []int
	Fields           []field
	Variants         []variant
	Operations       []operation
}

// Entry is one declaration of the user's.
type Entry struct {
	Role, Name string
	Value      any
}

// problem is what a call can come to other than a value. Conversions panic with one.
type problem struct {
	Problem string `json:"problem"`
	Message string `json:"message"`
	Raises  *int   `json:"raises,omitempty"`
	// The error of a validator, which the binding answers for.
	refusal error
}

var (
	shapes   []shape
	declared []Entry
	packages = map[string][]Entry{}
)

// Register notes a package's declarations, and the references that lead to it.
func Register(references []string, entries []Entry) {
	declared = append(declared, entries...)
	for _, reference := range references {
		packages[reference] = entries
	}
}

func because(kind, format string, values ...any) problem {
	return problem{Problem: kind, Message: fmt.Sprintf(format, values...)}
}

var joiningHyphen = regexp.MustCompile(`\b-\b`)

// plain is what a name has in common across snake, kebab, camel and Pascal case.
func plain(name string) string {
	return strings.ToLower(strings.ReplaceAll(joiningHyphen.ReplaceAllString(name, ""), "_", ""))
}

func (s *shape) String() string {
	if s.Name != "" {
		return s.Name
	}
	return strings.ToUpper(s.Kind[:1]) + s.Kind[1:]
}

func (s *shape) hasPayloads() bool {
	return slices.ContainsFunc(s.Variants, func(v variant) bool { return len(v.Payload) > 0 })
}

// variantSpelt says which variant a text stands for, or -1. It is the spelling exactly, or the name in any case.
func (s *shape) variantSpelt(text string, owner reflect.Type) int {
	if exact := slices.IndexFunc(s.Variants, func(v variant) bool { return cmp.Or(v.Spelling, v.Name) == text }); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(s.Variants, func(v variant) bool {
		names := []string{v.Name, s.Name + v.Name, v.Name + s.Name, owner.Name() + v.Name, v.Name + owner.Name()}
		return slices.ContainsFunc(names, func(name string) bool { return plain(name) == plain(text) })
	})
}

// variantNamed does the same for the name of a constant or a type, which may also be the spelling in another case.
func (s *shape) variantNamed(name string, owner reflect.Type) int {
	if found := s.variantSpelt(name, owner); found >= 0 {
		return found
	}
	return slices.IndexFunc(s.Variants, func(v variant) bool { return v.Spelling != "" && plain(v.Spelling) == plain(name) })
}

// constants gives a type's constant for each variant that has one.
func (s *shape) constants(t reflect.Type) map[int]reflect.Value {
	found := map[int]reflect.Value{}
	for _, entry := range declared {
		if value := reflect.ValueOf(entry.Value); entry.Role == "constant" && value.Type() == t && t.PkgPath() != "" {
			index := s.variantNamed(entry.Name, t)
			if index < 0 {
				index = s.variantSpelt(fmt.Sprint(entry.Value), t)
			}
			found[index] = value
		}
	}
	return found
}

// fieldNamed finds a struct's field by its JSON tag or its name, and gives the path to it or nil.
func fieldNamed(t reflect.Type, name string) (path []int) {
	for _, field := range reflect.VisibleFields(t) {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tag == name || path == nil && (plain(field.Name) == plain(name) || plain(tag) == plain(name)) {
			path = field.Index
		}
	}
	return path
}

// at reaches a field, exported or not, making any embedded pointers on the way.
func at(value reflect.Value, path ...int) reflect.Value {
	for _, index := range path {
		if value.Kind() == reflect.Pointer && value.IsNil() {
			value.Set(reflect.New(value.Type().Elem()))
		}
		field := reflect.Indirect(value).Field(index)
		value = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
	}
	return value
}
