using System.Reflection;
using System.Runtime.Loader;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace Troth.Worker;

/// <summary>Troth's C# worker. It answers the messages of docs/protocol.md.</summary>
static class Program
{
    static readonly Dictionary<string, Binding> Bindings = [];
    static readonly StringBuilder Output = new();
    static readonly Results Results = new(Output);
    static Func<object?>? reset;

    /// <summary>Takes the assemblies that hold bound code, and the folders where their dependencies are.</summary>
    static void Main(string[] paths)
    {
        using var requests = new StreamReader(new FileStream(new SafeFileHandle(3, true), FileAccess.Read, 0), Encoding.UTF8, false, 1 << 16);
        using var replies = new FileStream(new SafeFileHandle(4, true), FileAccess.Write, 0);
        while (requests.ReadLine() is string line)
        {
            var request = (Message)new Json(line).Read()!;
            if (request.Text("type") == "call") Call(request);
            else Prepare(request, paths);
            replies.Write(Encoding.UTF8.GetBytes(Output.Append('\n').ToString()));
            Output.Clear();
        }
    }

    static void Prepare(Message request, string[] paths)
    {
        try
        {
            if (request.Text("id") is not string id) Start(request, paths);
            else Bindings[id] = new Binding(request);
            bool hasReceiver = request.Text("id") is string loaded && Bindings[loaded].HasReceiver;
            Output.Append("{\"type\":\"ready\",\"receiver\":").Append(hasReceiver ? "true}" : "false}");
        }
        catch (Exception error)
        {
            Json.Quote(Problem.Of(error, []).Message, Output.Append("{\"type\":\"blocked\",\"message\":")).Append('}');
        }
    }

    static void Start(Message request, string[] paths)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            paths.Select(folder => Path.Join(folder, name.Name + ".dll")).Where(File.Exists).Select(context.LoadFromAssemblyPath).FirstOrDefault();
        foreach (string path in paths) if (File.Exists(path)) Binding.Assemblies.Add(Assembly.LoadFrom(path));
        List<object?> shapes = request.Items("shapes");
        while (Shape.Table.Count < shapes.Count) Shape.Table.Add(new Shape());
        for (int index = 0; index < shapes.Count; index++) Shape.Table[index].Fill((Message)shapes[index]!);
        Binding.Hook(request["setup"])?.Invoke();
        reset = Binding.Hook(request["reset"]);
    }

    static void Call(Message request)
    {
        var (binding, values, isFresh) = (Bindings[request.Text("id")!], request.Items("arguments"), request["fresh"] is true);
        Output.Append('[');
        for (int call = 0, count = Scalars.Index(request["count"]); call < count; call++)
        {
            int start = Output.Append(call > 0 ? "," : "").Length;
            try
            {
                if (isFresh) Binding.Receivers.Clear();
                if (isFresh) reset?.Invoke();
                binding.Call(values, call, Results);
            }
            catch (Exception error)
            {
                Output.Length = start;
                Problem.Of(error, []).Write(Output);
            }
            if (binding.IsAction) Context.Enclose(Output, start);
        }
        Output.Append(']');
    }
}
