using System.Reflection;
using System.Text;

namespace Troth.Worker;

/// <summary>The context of an action. Each method is noted in a transcript, and answered from a list that Troth sends.</summary>
class Context : DispatchProxy
{
    /// <summary>Each entry comes after a comma.</summary>
    static readonly StringBuilder Transcript = new();
    static readonly Results Results = new(Transcript);

    sealed record Operation(int Index, Shape Shape, Decoder? Decoder);

    Dictionary<MethodInfo, Operation> operations = [];
    Queue<object?> answers = [];
    bool isOpen = true;

    public static Decoder Maker(Shape shape, Type type, Arguments arguments)
    {
        if (!type.IsInterface) throw Problem.Blocked($"an action's context is an interface, not {type}");
        var operations = new Dictionary<MethodInfo, Operation>();
        foreach (MethodInfo method in type.GetInterfaces().Append(type).SelectMany(one => one.GetMethods()))
        {
            int index = shape.Parts.FindIndex(one => Shape.Alike(method.Name, one.Name) || Shape.Alike(method.Name, one.Name + "Async"));
            if (index < 0) continue;
            Shape operation = shape.Parts[index];
            if (method.GetParameters().Length < operation.Parts.Count) throw Problem.Blocked($"`{method.Name}` must take {operation.Parts.Count} arguments");
            operations[method] = new(index, operation, operation.Result is { } result ? Answering(result, method.ReturnType, arguments) : null);
        }
        return wire =>
        {
            var context = (Context)Create(type, typeof(Context));
            (context.operations, context.answers) = (operations, new((List<object?>)wire!));
            return context;
        };
    }

    static Decoder Answering(Shape result, Type returned, Arguments arguments)
    {
        if (returned.Name != "Task`1") return arguments.For(result, returned);
        Decoder decode = arguments.For(result, returned.GenericTypeArguments[0]);
        MethodInfo completed = typeof(Task).GetMethod(nameof(Task.FromResult))!.MakeGenericMethod(returned.GenericTypeArguments);
        return wire => completed.Invoke(null, [decode(wire)]);
    }

    /// <summary>Puts the transcript beside the reply that starts here.</summary>
    public static void Enclose(StringBuilder output, int start)
    {
        output.Insert(start, $"[[{Transcript.ToString().TrimStart(',')}],").Append(']');
        Transcript.Clear();
    }

    protected override object? Invoke(MethodInfo? method, object?[]? given)
    {
        if (!isOpen) throw Stop();
        int start = Transcript.Length;
        try
        {
            Operation operation = operations.GetValueOrDefault(method!) ?? throw Problem.Blocked(method!.Name);
            Transcript.Append(",[").Append(operation.Index);
            for (int place = 0; place < operation.Shape.Parts.Count; place++)
            {
                Transcript.Append(',');
                Results.Write(operation.Shape.Parts[place], given![place]);
            }
            start = Transcript.Append(']').Length;
            if (operation.Decoder == null) return method!.ReturnType == typeof(Task) ? Task.CompletedTask : null;
            if (answers.TryDequeue(out object? answer)) return operation.Decoder(answer);
        }
        catch (Problem problem)
        {
            Transcript.Length = start;
            problem.Write(Transcript.Append(','));
        }
        throw Stop();
    }

    /// <summary>Closes the transcript, so that nothing more that the code does counts.</summary>
    Problem Stop()
    {
        isOpen = false;
        return Problem.Blocked("stopped");
    }
}
