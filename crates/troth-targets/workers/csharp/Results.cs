using System.Collections;
using System.Reflection;
using System.Text;

namespace Troth.Worker;

/// <summary>Writes what the code returns as wire values, going by each value's own type.</summary>
sealed class Results(StringBuilder output)
{
    readonly Dictionary<Tuple<Shape, Type>, List<MemberInfo>> fields = [];
    readonly Dictionary<Tuple<Shape, object>, object> variants = [];

    public void Write(Shape shape, object? value)
    {
        if (shape.Kind == "unit" && value != null) Finish(shape, value);
        if (shape.Kind == "unit" || shape.Kind == "option" && value == null) output.Append("null");
        else if (value == null) throw Problem.Unfit(shape, value);
        else if (shape.Kind == "option") Write(shape.Parts[0], value);
        else if (shape.Kind is "list" or "set" or "map") WriteCollection(shape, value);
        else if (shape.Kind == "tuple") WriteParts("[", shape, Members.Held(value), value);
        else if (shape.Kind == "record") WriteParts("[", shape, Fields(shape, value), value);
        else if (shape.Kind == "enum") WriteVariant(shape, value);
        else if (Scalars.Encode(shape.Kind, value) is string json) output.Append(json);
        // A type that only wraps one value stands for that value.
        else if (Members.IsOwn(value.GetType()) && value is not Enum && Members.Held(value) is [var inner]) Write(shape, inner);
        else throw Problem.Unfit(shape, value);
    }

    public static bool ReadsAsRefusal(object value) => value is false or Exception
        || Members.Named(value.GetType(), "error") is { } error && Members.Get(error, value) is not (null or false or "");

    /// <summary>None of an iterator's body has run yet, and an asynchronous one cannot be read.</summary>
    static void Finish(Shape shape, object value)
    {
        if (value is IEnumerable items and IEnumerator) foreach (object? _ in items) { }
        else if (value.GetType().GetInterface("IAsyncEnumerable`1") != null) throw Problem.Unfit(shape, value);
    }

    void WriteCollection(Shape shape, object value)
    {
        if (value is string || value is not IEnumerable items) throw Problem.Unfit(shape, value);
        int start = output.Append('[').Length;
        foreach (object? item in items)
        {
            if (output.Length > start) output.Append(',');
            if (shape.Kind == "map") WriteParts("[", shape, Members.Held(item ?? throw Problem.Unfit(shape, value)), value);
            else Write(shape.Parts[0], item);
        }
        output.Append(']');
    }

    void WriteParts(string opening, Shape shape, List<object?> parts, object whole)
    {
        if (parts.Count != shape.Parts.Count) throw Problem.Unfit(shape, whole);
        output.Append(opening);
        for (int index = 0; index < parts.Count; index++)
        {
            if (index > 0 || opening.Length > 1) output.Append(',');
            Write(shape.Parts[index], parts[index]);
        }
        output.Append(']');
    }

    void WriteVariant(Shape shape, object value)
    {
        var key = Tuple.Create(shape, value is string or Enum ? value : value.GetType());
        if (!variants.TryGetValue(key, out object? known))
        {
            variants[key] = known = value is string text ? shape.VariantSpelt(text) : shape.VariantNamed((key.Item2 as Type)?.Name ?? value.ToString());
        }
        int index = (int)known >= 0 ? (int)known : throw Problem.Unfit(shape, value);
        if (!shape.HasPayloads) output.Append(index);
        else WriteParts($"[{index}", shape.Parts[index], shape.Parts[index].Parts.Count == 0 || value is string or Enum ? [] : Members.Held(value), value);
    }

    List<object?> Fields(Shape shape, object value)
    {
        var key = Tuple.Create(shape, value.GetType());
        if (!fields.TryGetValue(key, out List<MemberInfo>? members))
        {
            fields[key] = members = shape.FieldNames.ConvertAll(name =>
                Members.Named(value.GetType(), name) ?? throw new Problem("unfit", $"the field `{name}` of {shape.Name} is missing"));
        }
        return members.ConvertAll(member => Members.Get(member, value));
    }
}
