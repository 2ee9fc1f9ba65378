package worker

import (
	"encoding"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

var timeType, durationType = reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration]()

// The types of these packages have a range. Any other type that rejects its text is part of the code under test.
var standardParsers = []string{"log/slog", "math/big", "net", "net/netip", "regexp", "time"}

func hold(fits bool, into reflect.Value, wire any) {
	if !fits {
		panic(because("out_of_range", "%v cannot hold %v", into.Type(), wire))
	}
}

func text(wire any) string { return reflect.ValueOf(wire).String() }

func whole(wire any) int64 {
	n, _ := wire.(json.Number).Int64()
	return n
}

func sameNumber(a, b string) bool {
	x, isX := new(big.Rat).SetString(a)
	y, isY := new(big.Rat).SetString(b)
	return isX && isY && x.Cmp(y) == 0
}

// scalarDecoder is nil if the type cannot stand for this kind of value.
func scalarDecoder(kind string, t reflect.Type, isTolerant bool) decoder {
	zero := reflect.Zero(t)
	isNumber := kind == "int" || kind == "float" || kind == "decimal"
	isText := kind == "string" || kind == "decimal" || kind == "date" || kind == "instant" || kind == "uuid"
	switch {
	case kind == "unit":
		return func(any, reflect.Value) {}
	case kind == "bool" && t.Kind() == reflect.Bool:
		return func(wire any, into reflect.Value) { into.SetBool(wire.(bool)) }
	case kind == "duration" && t == durationType:
		return func(wire any, into reflect.Value) {
			hold(whole(wire)*1000/1000 == whole(wire), into, wire)
			into.SetInt(whole(wire) * 1000)
		}
	case kind == "int" && zero.CanInt():
		return func(wire any, into reflect.Value) {
			hold(!into.OverflowInt(whole(wire)), into, wire)
			into.SetInt(whole(wire))
		}
	case kind == "int" && zero.CanUint():
		return func(wire any, into reflect.Value) {
			hold(whole(wire) >= 0 && !into.OverflowUint(uint64(whole(wire))), into, wire)
			into.SetUint(uint64(whole(wire)))
		}
	case isNumber && zero.CanFloat():
		return func(wire any, into reflect.Value) {
			n, err := strconv.ParseFloat(text(wire), t.Bits())
			isExact := kind == "float" && (t.Bits() == 64 || math.IsNaN(n) || math.IsInf(n, 0))
			hold(err == nil && (isExact || isTolerant && kind != "int" || sameNumber(strconv.FormatFloat(n, 'g', -1, t.Bits()), text(wire))), into, wire)
			into.SetFloat(n)
		}
	case (kind == "date" || kind == "instant") && t == timeType:
		layout := map[string]string{"date": time.DateOnly, "instant": time.RFC3339Nano}[kind]
		return func(wire any, into reflect.Value) {
			moment, err := time.Parse(layout, text(wire))
			hold(err == nil, into, wire)
			into.Set(reflect.ValueOf(moment))
		}
	case isText && t.Kind() == reflect.String:
		return func(wire any, into reflect.Value) { into.SetString(text(wire)) }
	case (isText || isNumber) && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return func(wire any, into reflect.Value) {
			if err := into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text(wire))); err != nil {
				hold(!slices.Contains(standardParsers, t.PkgPath()), into, wire)
				panic(problem{Problem: "failed", Message: err.Error(), refusal: err})
			}
		}
	case kind == "bytes" && t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return items(scalarDecoder("int", t.Elem(), false))
	}
	return nil
}

func printed(value reflect.Value) string {
	switch own := value.Addr().Interface().(type) {
	case *big.Rat:
		if digits, isExact := own.FloatPrec(); isExact {
			return own.FloatString(digits)
		}
		return own.FloatString(40)
	case encoding.TextMarshaler:
		if bytes, err := own.MarshalText(); err == nil {
			return string(bytes)
		}
	case fmt.Stringer:
		return own.String()
	}
	return fmt.Sprint(value)
}

// scalar gives the wire value, or nil if the value is not of this kind.
func scalar(kind string, value reflect.Value) any {
	switch {
	case kind == "bool" && value.Kind() == reflect.Bool:
		return value.Bool()
	case kind == "duration" && value.Type() == durationType && value.Int()%1000 == 0:
		return value.Int() / 1000
	case kind == "int" && value.CanInt():
		return value.Int()
	case kind == "int" && value.CanUint() && value.Uint() <= math.MaxInt64:
		return value.Uint()
	case kind == "int" && value.CanFloat() && math.Abs(value.Float()) <= 1<<53 && value.Float() == math.Trunc(value.Float()):
		return int64(value.Float())
	case kind == "int" && value.Kind() == reflect.Struct:
		if n, err := strconv.ParseInt(printed(value), 10, 64); err == nil {
			return n
		}
	case kind == "float" && value.CanInt():
		return value.Int()
	case kind == "float" && value.CanFloat():
		if n := value.Float(); math.IsNaN(n) || math.IsInf(n, 0) {
			return strings.Replace(strings.TrimPrefix(fmt.Sprint(n), "+"), "Inf", "Infinity", 1)
		}
		return value.Float()
	case kind == "decimal":
		if written := printed(value); strings.Trim(written, "0123456789.eE+-") == "" && sameNumber(written, written) {
			return written
		}
	case kind == "string" && value.Kind() == reflect.String && utf8.ValidString(value.String()):
		return value.String()
	case kind == "bytes" && value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return each(value, func(item reflect.Value) any { return item.Uint() })
	case kind == "date":
		day, rest, _ := strings.Cut(printed(value), "T")
		if _, err := time.Parse(time.DateOnly, day); err == nil && (rest == "" || rest == "00:00:00Z") {
			return day
		}
	case kind == "instant":
		if moment, err := time.Parse(time.RFC3339Nano, printed(value)); err == nil {
			return moment.UTC().Format(time.RFC3339Nano)
		}
	case kind == "uuid":
		id := printed(value)
		if bytes, err := hex.DecodeString(strings.ReplaceAll(id, "-", "")); err == nil && len(bytes) == 16 && len(id) == 36 {
			return strings.ToLower(id)
		}
	}
	return nil
}
