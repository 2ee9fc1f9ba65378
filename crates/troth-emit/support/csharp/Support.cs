using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Text.RegularExpressions;

/// <summary>What emitted C# calls. Only the parts that a model needs are copied into it.</summary>
static class Support {
    // Parts.

    /// <summary>The model has no answer: an overflow, a bad index, or a broken <c>requires</c> or refinement.</summary>
    public sealed class Fault(string message) : Exception(message);

    /// <summary>An <c>ensures</c> or an <c>assert</c> of the model is false.</summary>
    public sealed class BrokenPromise(string message) : Exception(message);

    /// <summary>A length of time. A <c>TimeSpan</c> could not hold the longest.</summary>
    public readonly record struct Duration(long Microseconds);

    private static bool Faults(Action action) {
        try {
            action();
            return false;
        } catch (Fault) {
            return true;
        }
    }

    private static int AtMost(long count, int most, string what) =>
        count >= 0 && count <= most ? (int)count : throw new Fault($"{what} must be from 0 to {most}, not {count}");

    private static long FitInt(Int128 exact) =>
        exact >= long.MinValue && exact <= long.MaxValue ? (long)exact : throw new Fault("integer overflow");

    private static T NonZero<T>(T divisor) where T : INumber<T> => T.IsZero(divisor) ? throw new Fault("division by zero") : divisor;

    private static long AddInts(long a, long b) => FitInt((Int128)a + b);

    private static long SubtractInts(long a, long b) => FitInt((Int128)a - b);

    private static long MultiplyInts(long a, long b) => FitInt((Int128)a * b);

    private static long DivideInts(long a, long b) => b == -1 ? FitInt(-(Int128)a) : a / NonZero(b);

    private static long RemainderInts(long a, long b) => b == -1 ? 0 : a % NonZero(b);

    private static long OrBits(long a, long b) => a | b;

    private static long ShiftBitsLeft(long whole, long bits) => whole << AtMost(bits, 63, "a shift");

    private static long ShiftBitsRight(long whole, long bits) => whole >> AtMost(bits, 63, "a shift");

    /// <summary>The value in units of its 28th place. The operators of <c>decimal</c> would round in silence.</summary>
    private static BigInteger DecimalUnits(decimal x) {
        int[] bits = decimal.GetBits(x);
        return new BigInteger(new decimal(bits[0], bits[1], bits[2], x < 0, 0)) * BigInteger.Pow(10, 28 - x.Scale);
    }

    private static decimal FitDecimal(BigInteger units, int places) {
        for (; places > 0 && (units % 10).IsZero; places--) units /= 10;
        if (places > 28 || BigInteger.Abs(units) >= BigInteger.Pow(10, 28)) {
            throw new Fault("decimal overflow: the exact result needs more than 28 digits");
        }
        int[] bits = decimal.GetBits((decimal)units);
        return new decimal(bits[0], bits[1], bits[2], units.Sign < 0, (byte)places);
    }

    private static decimal AddDecimals(decimal a, decimal b) => FitDecimal(DecimalUnits(a) + DecimalUnits(b), 28);

    private static decimal SubtractDecimals(decimal a, decimal b) => FitDecimal(DecimalUnits(a) - DecimalUnits(b), 28);

    private static decimal MultiplyDecimals(decimal a, decimal b) => FitDecimal(DecimalUnits(a) * DecimalUnits(b), 56);

    /// <summary>Rounds halves to even at 12 places.</summary>
    private static decimal DivideDecimals(decimal a, decimal b) {
        BigInteger divisor = DecimalUnits(NonZero(b));
        BigInteger quotient = BigInteger.DivRem(DecimalUnits(a) * 1_000_000_000_000, divisor, out BigInteger rest);
        int pastHalf = BigInteger.Abs(2 * rest).CompareTo(BigInteger.Abs(divisor));
        bool goesOut = pastHalf > 0 || (pastHalf == 0 && !quotient.IsEven);
        return FitDecimal(goesOut ? quotient + rest.Sign * divisor.Sign : quotient, 12);
    }

    private static decimal RemainderDecimals(decimal a, decimal b) => FitDecimal(DecimalUnits(a) % DecimalUnits(NonZero(b)), 28);

    private static long CompareDecimals(decimal a, decimal b) => a.CompareTo(b);

    private static long DecimalPlaces(decimal x) => FitDecimal(DecimalUnits(x), 28).Scale;

    private static string ShowDecimal(decimal x) => FitDecimal(DecimalUnits(x), 28).ToString(CultureInfo.InvariantCulture);

    private static decimal RoundedDecimal(decimal x, long places, MidpointRounding rounding) =>
        decimal.Round(x, AtMost(places, 28, "the number of places"), rounding);

    private static decimal RoundDecimal(decimal x, long places) => RoundedDecimal(x, places, MidpointRounding.AwayFromZero);

    private static decimal RoundDecimalEven(decimal x, long places) => RoundedDecimal(x, places, MidpointRounding.ToEven);

    private static decimal FloorDecimal(decimal x, long places) => RoundedDecimal(x, places, MidpointRounding.ToNegativeInfinity);

    private static long DecimalToInt(decimal x) => FitInt((Int128)x);

    private static long FloatToInt(double x) => x >= long.MinValue && x < long.MaxValue ? (long)x : throw new Fault("integer overflow");

    private static double PowFloat(double x, double exponent) => x == 1 ? 1 : Math.Pow(x, exponent);

    private static int CheckedIndex(long index, int length) =>
        index >= 0 && index < length ? (int)index : throw new Fault($"index {index} is out of range: the length is {length}");

    /// <summary>By Unicode scalar values, where an ordinal comparison would go by UTF-16 units.</summary>
    private static long CompareTexts(string a, string b) => CompareLists(CodePoints(a), CodePoints(b), (left, right) => left - right);

    private static List<string> TextChars(string text) => text.EnumerateRunes().Select(rune => rune.ToString()).ToList();

    private static List<long> CodePoints(string text) => text.EnumerateRunes().Select(rune => (long)rune.Value).ToList();

    private static string FromCodePoint(long code) =>
        code is >= 0 and <= 0x10FFFF && Rune.IsValid((int)code)
            ? char.ConvertFromUtf32((int)code)
            : throw new Fault($"{code} is not a Unicode scalar value");

    private static string SliceText(string text, long from, long to) => string.Concat(SliceList(TextChars(text), from, to));

    private static List<string> SplitText(string text, string separator) =>
        separator == "" ? throw new Fault("`split` needs a separator that is not empty") : text.Split(separator).ToList();

    private static long ByteAt(byte[] data, long index) => data[CheckedIndex(index, data.Length)];

    private static byte[] ListToBytes(List<long> numbers) => numbers.Select(one => (byte)AtMost(one, 255, "a byte")).ToArray();

    private static List<long> BytesToList(byte[] data) => data.Select(one => (long)one).ToList();

    private static T ListItem<T>(List<T> items, long index) => items[CheckedIndex(index, items.Count)];

    private static void ListSet<T>(List<T> items, long index, T item) => items[CheckedIndex(index, items.Count)] = item;

    private static void ListInsert<T>(List<T> items, long index, T item) => items.Insert(CheckedIndex(index, items.Count + 1), item);

    private static T ListRemove<T>(List<T> items, long index) {
        T item = ListItem(items, index);
        items.RemoveAt((int)index);
        return item;
    }

    private static List<T> SliceList<T>(List<T> items, long from, long to) =>
        from >= 0 && from <= to && to <= items.Count
            ? items.GetRange((int)from, (int)(to - from))
            : throw new Fault($"the slice {from}..{to} is out of range: the length is {items.Count}");

    private static List<T> SortList<T>(List<T> items, Func<T, T, long> compare) =>
        items.OrderBy(item => item, Comparer<T>.Create((a, b) => Math.Sign(compare(a, b)))).ToList();

    private static bool ListContains<T>(List<T> items, T item, Func<T, T, long> compare) => items.Exists(other => compare(other, item) == 0);

    private static List<T> DistinctItems<T>(List<T> items, Func<T, T, long> compare) =>
        items.Where((item, index) => items.FindIndex(other => compare(other, item) == 0) == index).ToList();

    private static long CompareLists<T>(List<T> left, List<T> right, Func<T, T, long> compare) =>
        left.Zip(right, compare).FirstOrDefault(order => order != 0, left.Count - right.Count);

    /// <summary>A set or dictionary tells lists apart by identity, so this finds the very key that it holds.</summary>
    private static T StoredKey<T>(List<T> keys, T key, Func<T, T, long> compare) => keys.FirstOrDefault(other => compare(other, key) == 0, key);

    private static V MapValue<K, V>(Dictionary<K, V> entries, K key) where K : notnull =>
        entries.TryGetValue(key, out V? value) ? value : throw new Fault("the map has no such key");

    private static long EpochDay(DateOnly date) => date.DayNumber - 719_162;

    private static DateOnly FromEpochDay(long count) =>
        count is >= -719_162 and <= 2_932_896 ? DateOnly.FromDayNumber((int)count + 719_162) : throw new Fault("the year is not from 1 to 9999");

    private static long EpochMicroseconds(DateTimeOffset instant) => instant.UtcTicks / 10 - 62_135_596_800_000_000;

    private static DateTimeOffset FromEpochMicroseconds(long count) =>
        count is >= -62_135_596_800_000_000 and < 253_402_300_800_000_000
            ? DateTimeOffset.UnixEpoch.AddTicks(count * 10)
            : throw new Fault("the year is not from 1 to 9999");
}
