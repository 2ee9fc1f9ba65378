using System.Reflection;

namespace Troth.Worker;

delegate object? Decoder(object? wire);

/// <summary>Builds functions that turn wire values into the types that the code declares.</summary>
sealed class Arguments(bool isTolerant)
{
    /// <summary>The decoders being built, so that a recursive type meets its own again.</summary>
    readonly Dictionary<Tuple<Shape, Type>, Decoder> unfinished = [];

    public Decoder For(Shape shape, Type type)
    {
        var key = Tuple.Create(shape, type);
        if (unfinished.TryGetValue(key, out Decoder? known)) return known;
        Decoder? made = null;
        unfinished[key] = wire => made!(wire);
        try { return made = Build(shape, type) ?? throw Problem.Mismatch(shape, type); }
        finally { unfinished.Remove(key); }
    }

    Decoder? Build(Shape shape, Type type)
    {
        Type? present = Nullable.GetUnderlyingType(type);
        if (shape.Kind == "option")
        {
            Decoder item = For(shape.Parts[0], type);
            return wire => wire != null ? item(wire) : type.IsValueType && present == null ? throw Problem.OutOfRange(type, "None") : null;
        }
        return present != null ? For(shape, present) : shape.Kind switch
        {
            "list" or "set" or "map" => Collection(shape, type),
            "tuple" when Members.Stored(type) is [.., "Rest"] && shape.Parts.Count > 7 => LongTuple(shape, type),
            "tuple" when Members.Stored(type).Count >= shape.Parts.Count => Construction(shape, Members.Stored(type)[..shape.Parts.Count], type),
            "record" when Members.IsOwn(type) => Construction(shape, shape.FieldNames, type),
            "context" => Context.Maker(shape, type, this),
            "enum" => Enumeration(shape, type),
            _ => Scalars.Decoder(shape.Kind, type, isTolerant) ?? (Members.IsOwn(type) ? Scalars.Wrapping(shape.Kind, type, isTolerant) : null),
        };
    }

    Decoder? Collection(Shape shape, Type type)
    {
        Type[] parts = type.IsArray ? [type.GetElementType()!] : type.GenericTypeArguments;
        if (parts.Length != shape.Parts.Count) return null;
        bool isMap = shape.Kind == "map";
        Type itemType = isMap ? typeof(KeyValuePair<,>).MakeGenericType(parts) : parts[0];
        Decoder item = isMap ? Construction(shape, ["key", "value"], itemType) : For(shape.Parts[0], itemType);
        Array Items(object? wire)
        {
            var all = (List<object?>)wire!;
            var items = Array.CreateInstance(itemType, all.Count);
            for (int index = 0; index < all.Count; index++) items.SetValue(item(all[index]), index);
            return items;
        }
        if (type.IsArray) return Items;
        Type usual = (isMap ? typeof(Dictionary<,>) : shape.Kind == "set" ? typeof(HashSet<>) : typeof(List<>)).MakeGenericType(parts);
        Type chosen = type.IsAssignableFrom(usual) ? usual : type.IsInterface && !isMap ? typeof(List<>).MakeGenericType(parts) : type;
        Type[] source = [typeof(IEnumerable<>).MakeGenericType(itemType)];
        if (!type.IsAssignableFrom(chosen)) return null;
        if (chosen.GetConstructor(source) is { } constructor) return wire => constructor.Invoke([Items(wire)]);
        if (isMap && chosen.GetConstructor([usual]) is { } copier) return wire => copier.Invoke([usual.GetConstructor(source)!.Invoke([Items(wire)])]);
        // An immutable collection is made by the static class of the same name.
        MethodInfo? range = type.Assembly.GetType($"{type.Namespace}.{type.Name.Split('`')[0]}")?.GetMethods()
            .FirstOrDefault(method => method.Name == "CreateRange" && method.GetParameters().Length == 1)?.MakeGenericMethod(parts);
        return range == null ? null : wire => range.Invoke(null, [Items(wire)]);
    }

    /// <summary>From its eighth item on, a tuple keeps its items in another.</summary>
    Decoder LongTuple(Shape shape, Type type)
    {
        Shape nested = new(), rest = new();
        rest.Parts.AddRange(shape.Parts[7..]);
        nested.Parts.AddRange([.. shape.Parts[..7], rest]);
        Decoder decode = Construction(nested, Members.Stored(type), type);
        return wire => decode((List<object?>)[.. ((List<object?>)wire!)[..7], ((List<object?>)wire!)[7..]]);
    }

    /// <summary>Uses the constructor that takes the most of the values, and assigns the rest.</summary>
    Decoder Construction(Shape shape, List<string> names, Type type)
    {
        Problem cause = Problem.Mismatch(shape, type);
        var constructors = new List<ConstructorInfo?>(type.IsAbstract ? [] : type.GetConstructors(Members.Instance));
        constructors.RemoveAll(one => one!.GetParameters() is [var only] && only.ParameterType == type && !one.IsPublic);
        constructors.Sort((one, other) => other!.GetParameters().Length - one!.GetParameters().Length);
        if (type.IsValueType) constructors.Add(null);
        foreach (ConstructorInfo? constructor in constructors)
        {
            try { return Construction(shape, names, type, constructor); }
            catch (Problem problem) { cause = problem; }
        }
        throw cause;
    }

    Decoder Construction(Shape shape, List<string> names, Type type, ConstructorInfo? constructor)
    {
        ParameterInfo[] parameters = constructor?.GetParameters() ?? [];
        var (places, members, decoders) = (new int[names.Count], new MemberInfo?[names.Count], new Decoder[names.Count]);
        for (int index = 0; index < names.Count; index++)
        {
            string name = names[index];
            places[index] = Array.FindIndex(parameters, parameter => Shape.Alike(parameter.Name, name));
            members[index] = places[index] < 0 ? Members.Named(type, name) : null;
            decoders[index] = places[index] >= 0 ? For(shape.Parts[index], parameters[places[index]]) : For(shape.Parts[index], members[index] switch
            {
                PropertyInfo { CanWrite: true } property => property.PropertyType,
                FieldInfo field => field.FieldType,
                _ => throw Problem.Blocked($"the field `{name}` has no counterpart in {type}"),
            });
        }
        if (Array.Find(parameters, parameter => !parameter.HasDefaultValue && Array.IndexOf(places, parameter.Position) < 0) is { } needed)
        {
            throw Problem.Blocked($"{type} needs `{needed.Name}`, which {shape.Name} lacks");
        }
        object?[] defaults = Array.ConvertAll(parameters, _ => Type.Missing);
        return wire =>
        {
            var (values, given) = ((List<object?>)wire!, (object?[])defaults.Clone());
            for (int index = 0; index < places.Length; index++) if (places[index] >= 0) given[places[index]] = decoders[index](values[index]);
            object? made = constructor?.Invoke(given) ?? Activator.CreateInstance(type);
            for (int index = 0; index < places.Length; index++)
            {
                if (members[index] is not { } member) continue;
                // None leaves an initial value in place, if the member could hold None at all.
                if (decoders[index](values[index]) is not { } value) continue;
                if (member is PropertyInfo property) property.SetValue(made, value);
                else ((FieldInfo)member).SetValue(made, value);
            }
            return made;
        };
    }

    /// <summary>None leaves an optional parameter out.</summary>
    public Decoder For(Shape shape, ParameterInfo parameter)
    {
        Decoder decode = For(shape, parameter.ParameterType.IsByRef ? parameter.ParameterType.GetElementType()! : parameter.ParameterType);
        return parameter.HasDefaultValue ? wire => wire == null ? Type.Missing : decode(wire) : decode;
    }

    Decoder Enumeration(Shape shape, Type type)
    {
        List<Decoder> variants = shape.Parts.ConvertAll(variant =>
            Variant(shape, variant, type) ?? throw Problem.Blocked($"the variant `{variant.Name}` has no counterpart in {type}"));
        return wire => wire is List<object?> items ? variants[Scalars.Index(items[0])](items[1..]) : variants[Scalars.Index(wire)](new List<object?>());
    }

    Decoder? Variant(Shape shape, Shape variant, Type type)
    {
        bool IsIt(string name) => shape.VariantNamed(name) == shape.Parts.IndexOf(variant);
        if (type == typeof(string) || type.IsEnum)
        {
            object? constant = !type.IsEnum ? variant.Spelling : Array.Find(Enum.GetNames(type), IsIt) is { } name ? Enum.Parse(type, name) : null;
            return constant == null || variant.Parts.Count > 0 ? null : _ => constant;
        }
        foreach (Type found in Members.IsOwn(type) ? type.Assembly.GetTypes() : [])
        {
            if (!IsIt(found.Name) || found.GetGenericArguments().Length != type.GenericTypeArguments.Length) continue;
            Type subclass = found.IsGenericType ? found.MakeGenericType(type.GenericTypeArguments) : found;
            if (type.IsAssignableFrom(subclass) && !subclass.IsAbstract) return For(variant, subclass);
        }
        return null;
    }
}
