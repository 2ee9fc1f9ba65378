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

    /// <summary>Whether two names differ only as snake, kebab, camel and Pascal case do.</summary>
    public static bool Alike(string? one, string? other) => Plain(one).Equals(Plain(other), StringComparison.OrdinalIgnoreCase);

    /// <summary>A hyphen that joins no words is a sign, as in "A-".</summary>
    static string Plain(string? name)
    {
        string[] words = (name ?? "").Split('`')[0].Split('-');
        return string.Join(Array.IndexOf(words, "") < 0 ? "" : "-", words).Replace("_", "");
    }

    /// <summary>Which variant a text stands for, or -1. It is the spelling exactly, or the name in any case.</summary>
    public int VariantSpelt(string? text) => Parts.FindIndex(variant => variant.Spelling == text) is >= 0 and int exact ? exact
        : Parts.FindIndex(variant => Alike(text, variant.Name) || Alike(text, Name + variant.Name) || Alike(text, variant.Name + Name));

    /// <summary>The same for the name of a constant or a class, which may also be the spelling in another case.</summary>
    public int VariantNamed(string? name) =>
        VariantSpelt(name) is >= 0 and int found ? found : Parts.FindIndex(variant => Alike(name, variant.Spelling));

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
