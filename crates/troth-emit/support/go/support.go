// Package support is what emitted Go calls. Only the parts that a model needs are copied into it.
package support

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// Only short forms use this package.
var _ = maps.Clone[map[int]int]

// Parts.

// Fault is the panic where the model has no answer: an overflow, a bad index, or a broken requires or refinement.
type Fault string

func (fault Fault) Error() string { return string(fault) }

// BrokenPromise is the panic where an ensures or an assert of the model is false.
type BrokenPromise string

func (promise BrokenPromise) Error() string { return string(promise) }

// Microseconds is a length of time. A time.Duration could not hold the longest.
type Microseconds int64

func faults(action func()) (hasFaulted bool) {
	defer func() {
		thrown := recover()
		if _, hasFaulted = thrown.(Fault); thrown != nil && !hasFaulted {
			panic(thrown)
		}
	}()
	action()
	return false
}

func faultUnless(holds bool, message Fault) {
	if !holds {
		panic(message)
	}
}

func pointerTo[T any](value T) *T { return &value }

func isVariant[T any](value any) bool {
	_, is := value.(T)
	return is
}

func atMost(count, most int64, what string) int {
	if count < 0 || count > most {
		panic(Fault(fmt.Sprintf("%s must be from 0 to %d, not %d", what, most, count)))
	}
	return int(count)
}

func addInts(a, b int64) int64 {
	faultUnless((a+b < a) == (b < 0), "integer overflow")
	return a + b
}

func subtractInts(a, b int64) int64 {
	faultUnless((a-b > a) == (b < 0), "integer overflow")
	return a - b
}

func multiplyInts(a, b int64) int64 {
	faultUnless(b == 0 || divideInts(a*b, b) == a, "integer overflow")
	return a * b
}

func divideInts(a, b int64) int64 {
	faultUnless(b != 0, "division by zero")
	faultUnless(a != math.MinInt64 || b != -1, "integer overflow")
	return a / b
}

func remainderInts(a, b int64) int64 {
	faultUnless(b != 0, "division by zero")
	return a % b
}

func addWrapping(a, b int64) int64 { return a + b }

func subtractWrapping(a, b int64) int64 { return a - b }

func multiplyWrapping(a, b int64) int64 { return a * b }

func shiftBitsLeft(whole, bits int64) int64 { return whole << atMost(bits, 63, "a shift") }

func shiftBitsRight(whole, bits int64) int64 { return whole >> atMost(bits, 63, "a shift") }

func intToFloat(whole int64) float64 { return float64(whole) }

// Decimal is an exact number of up to 28 digits. Its zero value is 0, and == compares values.
type Decimal struct{ text string }

// MustDecimal reads text such as "12.50", and panics with a Fault if it is no Decimal.
func MustDecimal(text string) Decimal {
	exact, isNumber := new(big.Rat).SetString(text)
	faultUnless(isNumber && strings.Trim(text, "0123456789.+-") == "", "not a decimal")
	return fitDecimal(exact)
}

func (x Decimal) String() string {
	if x.text == "" {
		return "0"
	}
	return x.text
}

func (x Decimal) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

func (x *Decimal) UnmarshalText(text []byte) error {
	if faults(func() { *x = MustDecimal(string(text)) }) {
		return fmt.Errorf("%q is not a decimal of up to 28 digits", text)
	}
	return nil
}

func (x Decimal) rat() *big.Rat {
	exact, _ := new(big.Rat).SetString(x.String())
	return exact
}

func fitDecimal(exact *big.Rat) Decimal {
	if exact.Sign() == 0 {
		return Decimal{}
	}
	places, _ := exact.FloatPrec()
	text := exact.FloatString(places)
	digits := strings.Replace(strings.TrimLeft(text, "-0."), ".", "", 1)
	faultUnless(places <= 28 && len(digits) <= 28, "decimal overflow: the exact result needs more than 28 digits")
	return Decimal{text}
}

// roundedRat asks goesOut whether to move away from zero, given how the dropped part compares with a half.
func roundedRat(exact *big.Rat, places int64, goesOut func(pastHalf int, isOdd bool) bool) Decimal {
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(atMost(places, 28, "the number of places"))), nil)
	units, rest := new(big.Int).QuoRem(new(big.Int).Mul(exact.Num(), scale), exact.Denom(), new(big.Int))
	if goesOut(rest.Lsh(rest, 1).CmpAbs(exact.Denom()), units.Bit(0) == 1) {
		units.Add(units, big.NewInt(int64(rest.Sign())))
	}
	return fitDecimal(new(big.Rat).SetFrac(units, scale))
}

func halvesToEven(pastHalf int, isOdd bool) bool { return pastHalf > 0 || pastHalf == 0 && isOdd }

func truncatedRat(exact *big.Rat) *big.Int { return new(big.Int).Quo(exact.Num(), exact.Denom()) }

func decimalQuotient(a, b Decimal) *big.Rat {
	faultUnless(b != Decimal{}, "division by zero")
	return new(big.Rat).Quo(a.rat(), b.rat())
}

func addDecimals(a, b Decimal) Decimal { return fitDecimal(new(big.Rat).Add(a.rat(), b.rat())) }

func subtractDecimals(a, b Decimal) Decimal { return fitDecimal(new(big.Rat).Sub(a.rat(), b.rat())) }

func multiplyDecimals(a, b Decimal) Decimal { return fitDecimal(new(big.Rat).Mul(a.rat(), b.rat())) }

func divideDecimals(a, b Decimal) Decimal { return roundedRat(decimalQuotient(a, b), 12, halvesToEven) }

func remainderDecimals(a, b Decimal) Decimal {
	times := new(big.Rat).SetInt(truncatedRat(decimalQuotient(a, b)))
	return fitDecimal(times.Sub(a.rat(), times.Mul(times, b.rat())))
}

func compareDecimals(a, b Decimal) int64 { return int64(a.rat().Cmp(b.rat())) }

func decimalPlaces(x Decimal) int64 {
	_, fraction, _ := strings.Cut(x.text, ".")
	return int64(len(fraction))
}

func roundDecimal(x Decimal, places int64) Decimal {
	return roundedRat(x.rat(), places, func(pastHalf int, _ bool) bool { return pastHalf >= 0 })
}

func roundDecimalEven(x Decimal, places int64) Decimal {
	return roundedRat(x.rat(), places, halvesToEven)
}

func floorDecimal(x Decimal, places int64) Decimal {
	return roundedRat(x.rat(), places, func(int, bool) bool { return x.rat().Sign() < 0 })
}

func intToDecimal(whole int64) Decimal { return fitDecimal(big.NewRat(whole, 1)) }

func decimalToInt(x Decimal) int64 {
	whole := truncatedRat(x.rat())
	faultUnless(whole.IsInt64(), "integer overflow")
	return whole.Int64()
}

func floatToInt(x float64) int64 {
	faultUnless(x >= -0x1p63 && x < 0x1p63, "integer overflow")
	return int64(x)
}

func divideFloats(a, b float64) float64 { return a / b }

// expFloat works in halves, since math.Exp gives up early on amd64.
func expFloat(x float64) float64 {
	if x > 700 {
		return math.Exp(x/2) * math.Exp(x/2)
	}
	return math.Exp(x)
}

// lnFloat scales the smallest numbers up, since math.Log misreads them on amd64.
func lnFloat(x float64) float64 {
	if x < 0x1p-1000 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// powFloat goes by logarithms where the repeated squaring in math.Pow would lose digits.
func powFloat(x, exponent float64) float64 {
	rough := math.Pow(x, exponent)
	if math.Abs(exponent) < 1000 || math.IsInf(exponent, 0) || math.IsNaN(rough) || math.Abs(x) == 1 {
		return rough
	}
	return math.Copysign(expFloat(exponent*lnFloat(math.Abs(x))), rough)
}

func readFloat(text string) float64 {
	nearest, _ := strconv.ParseFloat(text, 64)
	return nearest
}

func checkedIndex(index int64, length int) int {
	if index < 0 || index >= int64(length) {
		panic(Fault(fmt.Sprintf("index %d is out of range: the length is %d", index, length)))
	}
	return int(index)
}

func compareTexts(a, b string) int64 { return int64(strings.Compare(a, b)) }

func codePoints(text string) (codes []int64) {
	for _, letter := range text {
		codes = append(codes, int64(letter))
	}
	return codes
}

func fromCodePoint(code int64) string {
	faultUnless(code == int64(rune(code)) && utf8.ValidRune(rune(code)), "not a Unicode scalar value")
	return string(rune(code))
}

func sliceText(text string, from, to int64) string { return string(sliceList([]rune(text), from, to)) }

func splitText(text, separator string) []string {
	faultUnless(separator != "", "`split` needs a separator that is not empty")
	return strings.Split(text, separator)
}

var compiledPatterns sync.Map

func matchesPattern(text, pattern string) bool {
	compiled, isKnown := compiledPatterns.Load(pattern)
	if !isKnown {
		compiled, _ = compiledPatterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}

func byteAt(data []byte, index int64) int64 { return int64(listItem(data, index)) }

func listToBytes(numbers []int64) (data []byte) {
	for _, number := range numbers {
		data = append(data, byte(atMost(number, 255, "a byte")))
	}
	return data
}

func bytesToList(data []byte) (numbers []int64) {
	for _, one := range data {
		numbers = append(numbers, int64(one))
	}
	return numbers
}

func listItem[T any](items []T, index int64) T { return items[checkedIndex(index, len(items))] }

func listSet[T any](items *[]T, index int64, item T) {
	(*items)[checkedIndex(index, len(*items))] = item
}

func listInsert[T any](items *[]T, index int64, item T) {
	*items = slices.Insert(*items, checkedIndex(index, len(*items)+1), item)
}

func listRemove[T any](items *[]T, index int64) T {
	item := listItem(*items, index)
	*items = slices.Delete(*items, int(index), int(index)+1)
	return item
}

func sliceList[T any](items []T, from, to int64) []T {
	if from < 0 || from > to || to > int64(len(items)) {
		panic(Fault(fmt.Sprintf("the slice %d..%d is out of range: the length is %d", from, to, len(items))))
	}
	return slices.Clone(items[from:to])
}

func reverseList[T any](items []T) []T {
	reversed := slices.Clone(items)
	slices.Reverse(reversed)
	return reversed
}

func sortList[T any](items []T, compare func(a, b T) int64) []T {
	sorted := slices.Clone(items)
	slices.SortStableFunc(sorted, func(a, b T) int { return int(compare(a, b)) })
	return sorted
}

func listContains[T any](items []T, item T, compare func(a, b T) int64) bool {
	return slices.ContainsFunc(items, func(other T) bool { return compare(other, item) == 0 })
}

func distinctItems[T any](items []T, compare func(a, b T) int64) (kept []T) {
	for _, item := range items {
		if !listContains(kept, item, compare) {
			kept = append(kept, item)
		}
	}
	return kept
}

func compareLists[T any](left, right []T, compare func(a, b T) int64) int64 {
	return int64(slices.CompareFunc(left, right, func(a, b T) int { return int(compare(a, b)) }))
}

// storedKey finds the very key that a map holds, since a map tells pointers and times apart by more than their values.
func storedKey[T any](keys []T, key T, compare func(a, b T) int64) T {
	for _, other := range keys {
		if compare(other, key) == 0 {
			return other
		}
	}
	return key
}

func mapHas[K comparable, V any](entries map[K]V, key K) bool {
	_, has := entries[key]
	return has
}

func mapValue[K comparable, V any](entries map[K]V, key K) V {
	faultUnless(mapHas(entries, key), "the map has no such key")
	return entries[key]
}

func mapSet[K comparable, V any](entries *map[K]V, key K, value V) {
	if *entries == nil {
		*entries = map[K]V{}
	}
	(*entries)[key] = value
}

func mapKeys[K comparable, V any](entries map[K]V) (keys []K) {
	for key := range entries {
		keys = append(keys, key)
	}
	return keys
}

func setHas[T comparable](set map[T]struct{}, item T) bool { return mapHas(set, item) }

func setAdd[T comparable](set *map[T]struct{}, item T) { mapSet(set, item, struct{}{}) }

func setItems[T comparable](set map[T]struct{}) []T { return mapKeys(set) }

func dateOf(text string) time.Time { return instantOf(text + "T00:00:00Z") }

func instantOf(text string) time.Time {
	instant, _ := time.Parse(time.RFC3339, text)
	return instant
}

// epochDay goes by the date that the time shows in its own zone.
func epochDay(date time.Time) int64 {
	return time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, time.UTC).Unix() / 86_400
}

func fromEpochDay(count int64) time.Time {
	faultUnless(count >= -719_162 && count <= 2_932_896, "the year is not from 1 to 9999")
	return time.Unix(count*86_400, 0).UTC()
}

func epochMicroseconds(instant time.Time) int64 { return instant.UnixMicro() }

func fromEpochMicroseconds(count int64) time.Time {
	instant := time.UnixMicro(count).UTC()
	faultUnless(instant.Year() >= 1 && instant.Year() <= 9999, "the year is not from 1 to 9999")
	return instant
}

func durationOf(count int64) Microseconds { return Microseconds(count) }

func durationLength(duration Microseconds) int64 { return int64(duration) }
