using System.Reflection;

namespace Troth.Worker;

/// <summary>A bound method, ready to be called.</summary>
sealed class Binding
{
    public static readonly List<Assembly> Assemblies = [];
    /// <summary>The current case's receivers, by what made them.</summary>
    public static readonly Dictionary<object, object?> Receivers = [];

    readonly MethodInfo method;
    readonly List<Decoder> decoders;
    readonly object?[] defaults;
    readonly Shape result;
    readonly List<object?> raises;
    readonly bool isFallible;
    readonly object receiverKey;
    readonly Func<object?>? makeReceiver;

    public bool HasReceiver => !method.IsStatic;
    public bool IsAction { get; }

    public Binding(Message request)
    {
        (result, raises, isFallible) = (Shape.At(request["result"]), request.Items("raises"), request["fallible"] is true);
        IsAction = request["action"] is true;
        (method, decoders) = Choose((Message)request["function"]!, new Shape().Fill(request).Parts, new Arguments(request["within"] != null));
        defaults = Array.ConvertAll(method.GetParameters(), parameter => parameter.HasDefaultValue ? Type.Missing : null);
        Type owner = method.ReflectedType!;
        receiverKey = request["receiver"] is Message maker ? Find(maker)[0] : owner;
        makeReceiver = Hook(request["receiver"]) ?? (() => Activator.CreateInstance(owner, nonPublic: true));
        if (HasReceiver && request["receiver"] == null && !owner.IsValueType && owner.GetConstructor(Members.Instance, []) == null)
        {
            throw Problem.Blocked($"{owner} needs arguments; name a function that makes one with `self`");
        }
    }

    /// <summary>A function that takes nothing, or null for no reference.</summary>
    public static Func<object?>? Hook(object? reference)
    {
        if (reference is not Message wanted) return null;
        MethodInfo found = Array.Find(Find(wanted), one => one.IsStatic && one.GetParameters().Length == 0)
            ?? throw Problem.Blocked($"`{wanted["name"]}` must be static and take no arguments");
        return () => Awaited(found.Invoke(null, null));
    }

    static MethodInfo[] Find(Message reference)
    {
        string path = reference.Text("name")!, file = reference.Text("file") ?? "";
        if (file == "") path = $"{reference["module"]}.{path}";
        else if (!path.Contains('.')) path = Path.GetFileNameWithoutExtension(file) + "." + path;
        string owner = "." + path[..path.LastIndexOf('.')], name = path[(path.LastIndexOf('.') + 1)..];
        var types = new List<Type>();
        foreach (Assembly assembly in Assemblies) types.AddRange(assembly.GetTypes());
        types.RemoveAll(type => !("." + type.FullName).Replace('+', '.').EndsWith(owner, StringComparison.Ordinal));
        if (types.Count > 1 && types.FindAll(type => type.FullName == owner[1..]) is [_, ..] exact) types = exact;
        if (types.Count == 0) throw Problem.Blocked($"there is no type for `{path}`");
        if (types.Count > 1 && types[0].FullName == types[1].FullName) throw Problem.Blocked($"two bound assemblies have a {types[0]}");
        if (types.Count > 1) throw Problem.Blocked($"`{path}` could be in {string.Join(" or ", types)}; give its namespace");
        MethodInfo[] methods = Array.FindAll(types[0].GetMethods(Members.All), one => one.Name == name && !one.ContainsGenericParameters);
        return methods.Length > 0 ? methods : throw Problem.Blocked($"{types[0]} has no method `{name}`, or it is generic");
    }

    /// <summary>Picks the overload that fits and has the most of the spec's own types.</summary>
    static (MethodInfo, List<Decoder>) Choose(Message reference, List<Shape> shapes, Arguments arguments)
    {
        Problem cause = Problem.Blocked($"`{reference["name"]}` does not take {shapes.Count} arguments");
        (MethodInfo, List<Decoder>) best = default;
        var (highest, isTied) = (int.MinValue, false);
        foreach (MethodInfo candidate in Find(reference))
        {
            ParameterInfo[] parameters = candidate.GetParameters();
            bool IsNeeded(ParameterInfo one) => one.Position >= shapes.Count && !one.HasDefaultValue && one.ParameterType != typeof(CancellationToken);
            if (parameters.Length < shapes.Count || Array.Exists(parameters, IsNeeded)) continue;
            var (built, score) = (new List<Decoder>(), -parameters.Length);
            try
            {
                foreach (Shape shape in shapes)
                {
                    ParameterInfo parameter = parameters[built.Count];
                    built.Add(arguments.For(shape, parameter));
                    score += (shape.Kind + parameter.ParameterType.Name) switch { "intInt64" or "floatDouble" or "decimalDecimal" => 4, "intInt32" => 2, _ => 0 };
                }
            }
            catch (Problem problem)
            {
                cause = problem;
                continue;
            }
            if (score >= highest) (best, isTied, highest) = ((candidate, built), score == highest, score);
        }
        if (isTied) throw Problem.Blocked($"more than one overload of `{reference["name"]}` fits; bind a method that calls one");
        return highest > int.MinValue ? best : throw cause;
    }

    static object? Awaited(object? returned)
    {
        if (returned?.GetType() is { Name: "ValueTask" or "ValueTask`1" } type) returned = type.GetMethod("AsTask")!.Invoke(returned, null);
        if (returned is not Task task) return returned;
        task.GetAwaiter().GetResult();
        return task.GetType().GetProperty("Result")?.GetValue(task);
    }

    /// <summary>Makes the call at this place in a batch. Throws what is not a value.</summary>
    public void Call(List<object?> values, int call, Results results)
    {
        if (HasReceiver && !Receivers.ContainsKey(receiverKey)) Receivers[receiverKey] = makeReceiver!();
        var given = (object?[])defaults.Clone();
        try
        {
            for (int index = 0; index < decoders.Count; index++) given[index] = decoders[index](values[call * decoders.Count + index]);
        }
        catch (Exception error) { throw Problem.WhileBuilding(error, raises); }
        try
        {
            object? returned = Awaited(method.Invoke(HasReceiver ? Receivers[receiverKey] : null, BindingFlags.DoNotWrapExceptions, null, given, null));
            results.Write(result, isFallible && returned != null ? Succeeded(returned) : returned);
        }
        catch (Exception error) when (error is not Problem) { throw Problem.Of(error, raises); }
    }

    /// <summary>Opens a returned `Ok`. A returned `Err` is a refusal.</summary>
    object? Succeeded(object returned)
    {
        string name = returned.GetType().Name.Split('`')[0];
        bool isWrapped = name is "Ok" or "Success" or "Err" or "Failure";
        if (!isWrapped && result.Kind == "unit" && Results.ReadsAsRefusal(returned)) throw Problem.Unfit(result, returned);
        if (!isWrapped || name == result.Name || result.Kind == "enum" && result.VariantNamed(name) >= 0) return returned;
        object? held = Members.Held(returned).FirstOrDefault();
        return name is "Ok" or "Success" ? held : throw new Problem("refused", $"{held}", Problem.Named(held, raises));
    }
}
