using System.Globalization;
using System.Numerics;
using System.Reflection;
using System.Text;

namespace Troth.Worker;

/// <summary>Single values, to and from the wire.</summary>
static class Scalars
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    public static int Index(object? wire) => int.Parse((string)wire!, Invariant);

    /// <summary>How to make the type, or null if it cannot stand for this kind of value.</summary>
    public static Decoder? Decoder(string kind, Type type, bool isTolerant)
    {
        if (kind == "unit" || kind == "bool" && type == typeof(bool)) return wire => wire;
        if (kind == "bytes" && type.IsAssignableFrom(typeof(byte[]))) return wire => ((List<object?>)wire!).Select(one => (byte)Index(one)).ToArray();
        if (type == typeof(string)) return kind is "string" or "decimal" or "date" or "instant" or "uuid" ? wire => wire : null;
        if (kind == "int" && type == typeof(long)) return wire => long.Parse((string)wire!, Invariant);
        if (kind == "int" && IsWhole(type)) return wire => Whole((string)wire!, type);
        if (kind is "int" or "float" or "decimal" && IsFractional(type))
        {
            bool mayRound = kind == "float" && type == typeof(double) || kind != "int" && isTolerant;
            return wire => Fractional((string)wire!, type, mayRound);
        }
        return Uncommon(kind, type);
    }

    static Decoder? Uncommon(string kind, Type type) => (kind, type.FullName) switch
    {
        ("int", "System.Numerics.BigInteger") => wire => BigInteger.Parse((string)wire!, Invariant),
        ("string", "System.Char") => wire => char.Parse((string)wire!),
        ("date", "System.DateOnly") => wire => DateOnly.FromDateTime(Moment((string)wire!).UtcDateTime),
        ("date" or "instant", "System.DateTime") => wire => Moment((string)wire!).UtcDateTime,
        ("instant", "System.DateTimeOffset") => wire => Moment((string)wire!),
        ("duration", "System.TimeSpan") => wire => new TimeSpan(checked(long.Parse((string)wire!, Invariant) * 10)),
        ("uuid", "System.Guid") => wire => Guid.Parse((string)wire!),
        _ => null,
    };

    static bool IsWhole(Type type) => !type.IsEnum && Type.GetTypeCode(type) is >= TypeCode.SByte and <= TypeCode.UInt64;

    static bool IsFractional(Type type) => Type.GetTypeCode(type) is >= TypeCode.Single and <= TypeCode.Decimal;

    static DateTimeOffset Moment(string text) => DateTimeOffset.Parse(text, Invariant, DateTimeStyles.AssumeUniversal);

    static object Whole(string text, Type type)
    {
        try { return Convert.ChangeType(text, type, Invariant); }
        catch (OverflowException) { throw Problem.OutOfRange(type, text); }
    }

    static object Fractional(string text, Type type, bool mayRound)
    {
        static string Digits(string number) => number.Split('e', 'E')[0].Replace(".", "").Trim('-', '0');
        object value = type == typeof(decimal) ? decimal.Parse(text, NumberStyles.Float, Invariant) : Convert.ChangeType(text, type, Invariant);
        return mayRound || Digits(Printed(value)) == Digits(text) ? value : throw Problem.OutOfRange(type, text);
    }

    static string Printed(object value) => Convert.ToString(value, Invariant) ?? "";

    /// <summary>The value as JSON, or null if it is not of this kind.</summary>
    public static string? Encode(string kind, object value) => (kind, value) switch
    {
        ("bool", bool flag) => flag ? "true" : "false",
        ("int", long or int) => Printed(value),
        ("string", string or char) => Quoted(Printed(value)),
        _ => EncodeUncommon(kind, value),
    };

    static string? EncodeUncommon(string kind, object value) => (kind, value) switch
    {
        ("int", double real) when Math.Abs(real) > 1L << 53 => null,
        ("int", not string) when long.TryParse(Printed(value), NumberStyles.Float, Invariant, out long whole) => Printed(whole),
        ("float", double or float) when !double.IsFinite(Convert.ToDouble(value, Invariant)) => Quoted(Printed(value)),
        ("float", _) when IsFractional(value.GetType()) || IsWhole(value.GetType()) => Printed(Convert.ToDouble(value, Invariant)),
        ("decimal", _) when double.TryParse(Printed(value), NumberStyles.Float, Invariant, out double near) && double.IsFinite(near) => Quoted(Printed(value)),
        ("bytes", IEnumerable<byte> bytes) => $"[{string.Join(',', bytes)}]",
        ("date", DateOnly day) => Quoted(day.ToString("O", Invariant)),
        ("date", DateTime { TimeOfDay.Ticks: 0 } day) => Quoted(day.ToString("yyyy-MM-dd", Invariant)),
        ("date", string text) when DateOnly.TryParseExact(text, "O", out _) => Quoted(text),
        ("instant", DateTime time) => Quoted(time.ToString("yyyy-MM-ddTHH:mm:ss.FFFFFFFZ", Invariant)),
        ("instant", DateTimeOffset time) => Encode(kind, time.UtcDateTime),
        ("instant", string text) when DateTimeOffset.TryParse(text, Invariant, out _) => Encode(kind, Moment(text)),
        ("duration", TimeSpan span) when span.Ticks % 10 == 0 => Printed(span.Ticks / 10),
        ("uuid", _) when Guid.TryParse(Printed(value), out Guid id) => Quoted(id.ToString()),
        _ => null,
    };

    /// <summary>Null for text with half of a surrogate pair.</summary>
    static string? Quoted(string text) =>
        Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(text)) == text ? Json.Quote(text, new()).ToString() : null;

    /// <summary>A type of the project's own that is made from one value, such as an id or a decimal.</summary>
    public static Decoder? Wrapping(string kind, Type type, bool isTolerant)
    {
        var factories = type.GetMethods(Members.All).Where(method => method.IsStatic && method.Name is "Parse" or "From" or "Of" && method.ReturnType == type);
        foreach (MethodBase maker in factories.Concat<MethodBase>(type.GetConstructors(Members.Instance)))
        {
            if (maker.GetParameters() is not [var only] || Decoder(kind, only.ParameterType, isTolerant) is not { } inner) continue;
            return wire => maker is ConstructorInfo constructor ? constructor.Invoke([inner(wire)]) : maker.Invoke(null, [inner(wire)]);
        }
        return null;
    }
}
