package troth.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The JSON that Troth writes, which is well formed and has no white space. The JDK has no reader of its own. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Map<?, ?> parse(String line) {
        return (Map<?, ?>) new Json(line).value();
    }

    static StringBuilder quote(String text, StringBuilder out) {
        out.append('"');
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            if (next < ' ') {
                out.append(next < 16 ? "\\u000" : "\\u00").append(Integer.toHexString(next));
            } else {
                out.append(next == '"' || next == '\\' ? "\\" : "").append(next);
            }
        }
        return out.append('"');
    }

    private Object value() {
        while (text.charAt(at) == ' ') at++;
        return switch (text.charAt(at)) {
            case '{' -> object();
            case '[' -> array();
            case '"' -> string();
            case 'n' -> word(4, null);
            case 't' -> word(4, true);
            case 'f' -> word(5, false);
            default -> number();
        };
    }

    private Object word(int length, Object meaning) {
        at += length;
        return meaning;
    }

    /** Steps over an opening bracket or a comma and says that an item follows, or steps over the closing bracket. */
    private boolean hasItem(char close) {
        if (text.charAt(at++) == close) return false;
        return text.charAt(at) != close || hasItem(close);
    }

    private Map<Object, Object> object() {
        var members = new HashMap<Object, Object>();
        while (hasItem('}')) {
            Object key = value();
            at++;
            members.put(key, value());
        }
        return members;
    }

    private List<Object> array() {
        var items = new ArrayList<Object>();
        while (hasItem(']')) items.add(value());
        return items;
    }

    private String string() {
        var read = new StringBuilder();
        at++;
        for (char next; (next = text.charAt(at++)) != '"'; ) read.append(next == '\\' ? escaped() : next);
        return read.toString();
    }

    private char escaped() {
        char code = text.charAt(at++);
        if (code != 'u') return "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(code));
        at += 4;
        return (char) Integer.parseInt(text, at - 4, at, 16);
    }

    private Object number() {
        int start = at;
        boolean isWhole = true;
        for (char next; (next = text.charAt(at)) != ',' && next != ']' && next != '}'; at++) {
            isWhole &= next != '.' && next <= '9';
        }
        if (isWhole) return Long.parseLong(text, start, at, 10);
        return Double.parseDouble(text.substring(start, at));
    }
}
