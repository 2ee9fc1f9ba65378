using System.Text;

namespace Troth.Worker;

/// <summary>Reads the compact JSON that Troth writes; System.Text.Json is slow to start. Numbers stay text.</summary>
sealed class Json(string text)
{
    int at;

    public static StringBuilder Quote(string text, StringBuilder output)
    {
        output.Append('"');
        foreach (char next in text)
        {
            if (next < ' ' || next is '"' or '\\') output.Append("\\u").Append(((int)next).ToString("x4"));
            else output.Append(next);
        }
        return output.Append('"');
    }

    public object? Read()
    {
        while (text[at] == ' ') at++;
        int start = at;
        if (text[at] == '"') return ReadString();
        if (text[at] == '[')
        {
            var items = new List<object?>();
            while (HasItem(']')) items.Add(Read());
            return items;
        }
        if (text[at] == '{')
        {
            var members = new Message();
            while (HasItem('}'))
            {
                string key = ReadString();
                at++;
                members.Add(key, Read());
            }
            return members;
        }
        while (text[at] is not (',' or ']' or '}')) at++;
        return text[start] switch { 'n' => null, 't' => true, 'f' => false, _ => text[start..at] };
    }

    /// <summary>Steps over an opening bracket or a comma and says that an item follows, or over the closing bracket.</summary>
    bool HasItem(char close) => text[at++] != close && (text[at] != close || HasItem(close));

    string ReadString()
    {
        var read = new StringBuilder();
        for (at++; text[at] != '"'; at++)
        {
            if (text[at] != '\\') read.Append(text[at]);
            else if (text[++at] != 'u') read.Append("\"\\/\b\f\n\r\t"["\"\\/bfnrt".IndexOf(text[at])]);
            else read.Append((char)Convert.ToInt32(text.Substring((at += 4) - 3, 4), 16));
        }
        at++;
        return read.ToString();
    }
}

sealed class Message : Dictionary<string, object?>
{
    public string? Text(string key) => this.GetValueOrDefault(key) as string;

    public List<object?> Items(string key) => this.GetValueOrDefault(key) as List<object?> ?? [];
}
