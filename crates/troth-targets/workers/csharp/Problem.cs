using System.Reflection;
using System.Text;

namespace Troth.Worker;

/// <summary>Everything that a call can come to other than a value.</summary>
sealed class Problem(string kind, string message, int raises = -1) : Exception(message[..Math.Min(message.Length, 4000)])
{
    /// <summary>The code does not fit the spec, whatever the input.</summary>
    public static Problem Blocked(string message) => new("failed", message);

    public static Problem Mismatch(Shape shape, Type type) => Blocked($"{type} cannot stand for {shape.Name}");

    public static Problem OutOfRange(Type type, object? value) => new("out_of_range", $"{type.Name} cannot hold {value}");

    public static Problem Unfit(Shape shape, object? value) => new("unfit", $"expected {shape.Name}, got {value ?? "null"}");

    /// <summary>A built-in type has a range. A constructor that validates is code under test, and its exception comes wrapped.</summary>
    public static Problem WhileBuilding(Exception thrown, List<object?> raises) =>
        thrown is ArgumentException or OverflowException or FormatException ? new("out_of_range", thrown.Message) : Of(thrown, raises);

    public static Problem Of(Exception thrown, List<object?> raises)
    {
        Exception error = Unwrapped(thrown);
        if (error is Problem known) return known;
        string headline = $"{error.GetType().Name}: {error.Message}";
        if (Named(error, raises) is >= 0 and int index) return new("refused", headline, index);
        var frames = (error.StackTrace ?? "").Split('\n').Where(frame => frame.Contains(":line ", StringComparison.Ordinal));
        string cause = error.InnerException is { } inner ? $"\ncaused by {inner.GetType().Name}: {inner.Message}" : "";
        return new("failed", string.Join('\n', frames.Take(12).Prepend(headline)) + cause);
    }

    /// <summary>The place in `raises` of an enum's name or of the error's nearest class, or -1.</summary>
    public static int Named(object? error, List<object?> raises)
    {
        for (Type? type = error?.GetType(); type != null; type = type.BaseType)
        {
            // A root class stands only for itself, or it would excuse every crash.
            if (type != error?.GetType() && type.IsAssignableFrom(typeof(SystemException))) break;
            string name = error is Enum ? $"{error}" : type.Name;
            int index = raises.FindIndex(wanted => $"{wanted}".Split('.')[^1] == name);
            if (index >= 0) return index;
        }
        return -1;
    }

    public void Write(StringBuilder output)
    {
        output.Append("{\"problem\":\"").Append(kind).Append(raises < 0 ? "\"" : $"\",\"raises\":{raises}");
        Json.Quote(Message, output.Append(",\"message\":")).Append('}');
    }

    static Exception Unwrapped(Exception error) =>
        error is TargetInvocationException or TypeInitializationException && error.InnerException is { } inner ? Unwrapped(inner) : error;
}
