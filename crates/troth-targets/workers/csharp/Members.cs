using System.Reflection;
using System.Runtime.CompilerServices;

namespace Troth.Worker;

/// <summary>Finds a type's properties and fields by the spec's names.</summary>
static class Members
{
    public const BindingFlags Instance = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance;
    public const BindingFlags All = Instance | BindingFlags.Static | BindingFlags.FlattenHierarchy;

    public static bool IsOwn(Type type) => !type.IsArray && !$"{type.Namespace}.".StartsWith("System.", StringComparison.Ordinal);

    public static MemberInfo? Named(Type type, string name) =>
        Array.Find(type.GetProperties(Instance), property => Shape.Alike(property.Name, name))
        ?? (MemberInfo?)Array.Find(type.GetFields(Instance), field => Shape.Alike(field.Name, name));

    /// <summary>The names of what a type stores, in order. A property's field is called `&lt;Name&gt;...`.</summary>
    public static List<string> Stored(Type type) => [.. type.GetFields(Instance).Select(field => field.Name.TrimStart('<').Split('>')[0])];

    public static object? Get(MemberInfo member, object holder) =>
        member is PropertyInfo property ? property.GetValue(holder) : ((FieldInfo)member).GetValue(holder);

    /// <summary>All that a value stores, in order.</summary>
    public static List<object?> Held(object value) => value is ITuple tuple
        ? [.. Enumerable.Range(0, tuple.Length).Select(index => tuple[index])]
        : [.. value.GetType().GetFields(Instance).Select(field => field.GetValue(value))];
}
