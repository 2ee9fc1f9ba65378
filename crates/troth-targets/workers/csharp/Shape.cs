namespace Troth.Worker;

/// <summary>A type of the spec. Each variant of an enum is a tuple, whose parts are its payload.</summary>
sealed class Shape
{
    public static readonly List<Shape> Table = [];

    public string Kind = "tuple", Name = "", Spelling = "";
    public readonly List<Shape> Parts = [];
    public readonly List<string> FieldNames = [];
    public bool HasPayloads;
    /// <summary>Of a context's operation, whose parts are its parameters.</summary>
    public Shape? Result;

    public static Shape At(object? index) => Table[Scalars.Index(index)];

    /// <summary>Whether two names differ only as snake, camel and Pascal case do.</summary>
    public static bool Alike(string? one, string? other) => Plain(one).Equals(Plain(other), StringComparison.OrdinalIgnoreCase);

    static string Plain(string? name) => (name ?? "").Split('`')[0].Replace("_", "").Replace("-", "");

    /// <summary>Which variant a constant, a class or a text of this name stands for, or -1.</summary>
    public int VariantNamed(string? label) => Parts.FindIndex(variant => Alike(label, variant.Spelling)
        || Alike(label, variant.Name) || Alike(label, Name + variant.Name) || Alike(label, variant.Name + Name));

    public Shape Fill(Message described)
    {
        Kind = described.Text("kind") ?? Kind;
        Name = described.Text("name") ?? char.ToUpperInvariant(Kind[0]) + Kind[1..];
        Spelling = described.Text("spelling") ?? Name;
        Result = described.Text("result") is string result ? At(result) : null;
        foreach (string key in "item key value items payload fields parameters variants operations".Split(' '))
        {
            if (described.Text(key) is string index) Parts.Add(At(index));
            foreach (object? part in described.Items(key))
            {
                if (part is not Message named) Parts.Add(At(part));
                else if (key is "variants" or "operations") Parts.Add(new Shape().Fill(named));
                else Parts.Add(At(named["shape"]));
                FieldNames.Add((part as Message)?.Text("name") ?? "");
                HasPayloads |= key == "variants" && Parts[^1].Parts.Count > 0;
            }
        }
        return this;
    }
}
