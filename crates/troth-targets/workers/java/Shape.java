package troth.worker;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A type of the spec. Each variant of an enum is a shape too, whose parts are its payload. */
final class Shape {
    enum Kind {
        UNIT, BOOL, INT, FLOAT, DECIMAL, STRING, BYTES, DATE, INSTANT, DURATION, UUID,
        LIST, SET, OPTION, MAP, TUPLE, RECORD, ENUM, CONTEXT
    }

    Kind kind = Kind.TUPLE;
    String name;
    /** How the code writes a variant as text. */
    String spelling;
    final List<Shape> parts = new ArrayList<>();
    final List<String> fieldNames = new ArrayList<>();
    boolean hasPayloads;
    /** Of a context's operation, whose parts are its parameters. */
    Shape result;

    static List<Shape> table(List<?> described) {
        var shapes = new ArrayList<Shape>();
        while (shapes.size() < described.size()) shapes.add(new Shape());
        for (int index = 0; index < shapes.size(); index++) {
            shapes.get(index).fill((Map<?, ?>) described.get(index), shapes);
        }
        return shapes;
    }

    static Shape at(Object index, List<Shape> shapes) {
        return shapes.get(((Long) index).intValue());
    }

    /** What a name has in common across snake, kebab, camel and Pascal case. */
    static String plain(String name) {
        return (name.contains("-") ? name.replaceAll("\\b-\\b", "") : name).replace("_", "").toLowerCase(Locale.ROOT);
    }

    /** Where a name is in a list, exactly if possible, or -1. */
    static int find(String name, List<String> names) {
        int found = names.indexOf(name);
        for (int index = 0; found < 0 && index < names.size(); index++) {
            if (plain(names.get(index)).equals(plain(name))) found = index;
        }
        return found;
    }

    /** Which variant a text stands for, or -1. It is the spelling exactly, or the name in any case. */
    int variantSpelt(String text) {
        var names = new ArrayList<String>();
        for (Shape variant : parts) names.addAll(List.of(variant.name, name + variant.name, variant.name + name));
        int exact = spellings().indexOf(text);
        return exact >= 0 ? exact : Math.floorDiv(find(text, names), 3);
    }

    /** The same for the name of a constant or a class, which may also be the spelling in another case. */
    int variantNamed(String label) {
        int found = variantSpelt(label);
        return found >= 0 ? found : find(label, spellings());
    }

    private List<String> spellings() {
        var spellings = new ArrayList<String>();
        for (Shape variant : parts) spellings.add(variant.spelling);
        return spellings;
    }

    Shape part(int index) {
        return parts.get(index);
    }

    void addFields(List<?> fields, List<Shape> shapes) {
        for (Object field : fields) {
            fieldNames.add((String) ((Map<?, ?>) field).get("name"));
            parts.add(at(((Map<?, ?>) field).get("shape"), shapes));
        }
    }

    private void fill(Map<?, ?> described, List<Shape> shapes) {
        if (described.get("kind") instanceof String text) {
            kind = Kind.valueOf(text.toUpperCase(Locale.ROOT));
            name = kind.name().charAt(0) + text.substring(1);
        }
        if (described.get("name") instanceof String given) name = given;
        spelling = described.get("spelling") instanceof String given ? given : name;
        for (String key : List.of("item", "key", "value", "items", "payload", "parameters")) {
            if (described.get(key) instanceof Long index) parts.add(at(index, shapes));
            if (described.get(key) instanceof List<?> indexes) for (Object index : indexes) parts.add(at(index, shapes));
        }
        if (described.get("result") instanceof Long index) result = at(index, shapes);
        for (Object one : described.get("operations") instanceof List<?> operations ? operations : List.of()) {
            var operation = new Shape();
            operation.fill((Map<?, ?>) one, shapes);
            parts.add(operation);
            fieldNames.add(operation.name);
        }
        if (described.get("fields") instanceof List<?> fields) addFields(fields, shapes);
        for (Object one : described.get("variants") instanceof List<?> variants ? variants : List.of()) {
            var variant = new Shape();
            variant.fill((Map<?, ?>) one, shapes);
            parts.add(variant);
            hasPayloads |= !variant.parts.isEmpty();
        }
    }
}
