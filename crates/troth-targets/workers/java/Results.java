package troth.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.BaseStream;

/** Writes what the code returns as wire values, going by each value's own class. */
final class Results {
    private final Map<List<Object>, List<Convert>> readers = new HashMap<>();
    private final Map<List<Object>, Integer> variants = new HashMap<>();
    private final StringBuilder out;

    Results(StringBuilder out) {
        this.out = out;
    }

    /** Which variant a value is, or -1. */
    static int variantOf(Shape shape, Object value) {
        if (value instanceof String text) return shape.variantSpelt(text);
        return shape.variantNamed(value instanceof Enum<?> constant ? constant.name() : value.getClass().getSimpleName());
    }

    void write(Shape shape, Object returned) throws Exception {
        Object value = unwrapped(returned);
        if (value == null && shape.kind != Shape.Kind.OPTION && shape.kind != Shape.Kind.UNIT) throw Problem.unfit(shape, null);
        switch (shape.kind) {
            case UNIT -> {
                // A stream's steps have not run yet.
                if (value instanceof BaseStream<?, ?>) items(shape, value);
                out.append("null");
            }
            case OPTION -> {
                if (value == null) out.append("null");
                else write(shape.part(0), value);
            }
            case LIST, SET -> {
                out.append('[');
                for (Object item : items(shape, value)) writeItem(shape.part(0), item);
                close();
            }
            case MAP -> {
                if (!(value instanceof Map<?, ?> map)) throw Problem.unfit(shape, value);
                out.append('[');
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    out.append('[');
                    writeParts(shape, entry);
                    out.append(',');
                }
                close();
            }
            case TUPLE, RECORD -> {
                out.append('[');
                writeParts(shape, value);
            }
            case ENUM -> writeVariant(shape, value);
            default -> writeScalar(shape, value);
        }
    }

    static boolean readsAsRefusal(Object returned) throws IllegalAccessException {
        Object value = unwrapped(returned);
        Field field = value == null ? null : Members.field(value.getClass(), "error");
        Object error = unwrapped(value instanceof Map<?, ?> map ? entry(map, "error") : field == null ? null : field.get(value));
        boolean isSet = error != null && !error.equals(false) && !error.equals("");
        return Boolean.FALSE.equals(value) || value instanceof Throwable || isSet;
    }

    private static Object unwrapped(Object value) {
        if (value instanceof Optional<?> optional) return optional.orElse(null);
        if (value instanceof OptionalInt optional) return optional.isPresent() ? optional.getAsInt() : null;
        if (value instanceof OptionalLong optional) return optional.isPresent() ? optional.getAsLong() : null;
        if (value instanceof OptionalDouble optional) return optional.isPresent() ? optional.getAsDouble() : null;
        return value;
    }

    private static List<Object> items(Shape shape, Object value) {
        var items = new ArrayList<Object>();
        if (value instanceof Iterable<?> iterable) for (Object item : iterable) items.add(item);
        else if (value instanceof BaseStream<?, ?> stream) stream.iterator().forEachRemaining(items::add);
        else if (value instanceof Map.Entry<?, ?> entry) return Arrays.asList(entry.getKey(), entry.getValue());
        else if (value.getClass().isArray()) while (items.size() < Array.getLength(value)) items.add(Array.get(value, items.size()));
        else throw Problem.unfit(shape, value);
        return items;
    }

    private void writeItem(Shape shape, Object item) throws Exception {
        write(shape, item);
        out.append(',');
    }

    private void close() {
        if (out.charAt(out.length() - 1) == ',') out.setLength(out.length() - 1);
        out.append(']');
    }

    private void writeVariant(Shape shape, Object value) throws Exception {
        Object label = value instanceof String || value instanceof Enum<?> ? value : value.getClass();
        int index = variants.computeIfAbsent(List.of(shape, label), key -> variantOf(shape, value));
        if (index < 0) throw Problem.unfit(shape, value);
        out.append(shape.hasPayloads ? "[" : "").append(index);
        if (!shape.hasPayloads) return;
        out.append(',');
        if (shape.part(index).parts.isEmpty()) close();
        else writeParts(shape.part(index), value);
    }

    /** Writes the rest of an array that has been opened. */
    private void writeParts(Shape shape, Object value) throws Exception {
        boolean isRecord = shape.kind == Shape.Kind.RECORD;
        boolean isObject = isRecord || Declared.ANY.resolve(value.getClass()).isOwn() && !(value instanceof Map.Entry<?, ?>);
        List<Object> parts = isObject ? properties(shape, value) : items(shape, value);
        if (parts.size() != shape.parts.size()) throw Problem.unfit(shape, value);
        for (int index = 0; index < parts.size(); index++) {
            try {
                writeItem(shape.part(index), parts.get(index));
            } catch (Problem problem) {
                throw isRecord ? problem.within("in the field `" + shape.fieldNames.get(index) + "`") : problem;
            }
        }
        close();
    }

    private List<Object> properties(Shape shape, Object value) throws Exception {
        var parts = new ArrayList<Object>();
        for (Convert read : readers.computeIfAbsent(List.of(shape, value.getClass()), key -> readers(shape, value))) {
            parts.add(read.apply(value));
        }
        return parts;
    }

    private static List<Convert> readers(Shape shape, Object sample) {
        var found = new ArrayList<Convert>();
        for (String name : shape.kind == Shape.Kind.RECORD ? shape.fieldNames : Members.fieldNames(sample.getClass())) {
            Convert read = sample instanceof Map<?, ?> ? map -> entry((Map<?, ?>) map, name) : Members.reader(sample.getClass(), name);
            if (read == null) throw Problem.unfit("the field `" + name + "` of " + shape.name + " is missing");
            found.add(read);
        }
        return found;
    }

    private static Object entry(Map<?, ?> map, String name) {
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            if (Shape.plain(String.valueOf(entry.getKey())).equals(Shape.plain(name))) return entry.getValue();
        }
        return null;
    }

    private void writeScalar(Shape shape, Object value) throws Exception {
        Object wire;
        try {
            wire = scalar(shape.kind, value);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException notOfThisKind) {
            wire = null;
        }
        if (wire instanceof String text) {
            Json.quote(text, out);
        } else if (wire != null) {
            out.append(wire);
        } else {
            // A class that only wraps one value stands for that value.
            List<Field> fields = Members.fields(value.getClass());
            if (fields.size() != 1) throw Problem.unfit(shape, value);
            write(shape, fields.get(0).get(value));
        }
    }

    /** Text to be quoted, something else that prints as JSON, or null. */
    private static Object scalar(Shape.Kind kind, Object value) {
        return switch (kind) {
            case BOOL -> value instanceof Boolean ? value : null;
            case INT -> whole(value);
            case FLOAT -> value instanceof Number number ? Double.isFinite(number.doubleValue()) ? (Object) number.doubleValue() : value.toString() : null;
            case DECIMAL -> new BigDecimal(value.toString()).toPlainString();
            case STRING -> value instanceof CharSequence || value instanceof Character ? wellFormed(value.toString()) : null;
            case BYTES -> value instanceof byte[] bytes ? unsigned(bytes) : null;
            case DATE -> (value instanceof LocalDate ? value : LocalDate.parse(value.toString())).toString();
            case INSTANT -> instant(value).toString();
            case DURATION -> value instanceof Duration span && span.getNano() % 1000 == 0 ? microseconds(span) : null;
            default -> value.toString().length() == 36 ? UUID.fromString(value.toString()).toString() : null;
        };
    }

    private static Object whole(Object value) {
        if (value instanceof Long || value instanceof Integer) return value;
        if (value instanceof Double real && Math.abs(real) > 1L << 53) return null;
        return value instanceof Number ? new BigDecimal(value.toString()).longValueExact() : null;
    }

    private static String wellFormed(String text) {
        for (int index = 0; index < text.length(); index += Character.charCount(text.codePointAt(index))) {
            if (Character.getType(text.codePointAt(index)) == Character.SURROGATE) return null;
        }
        return text;
    }

    private static List<Integer> unsigned(byte[] bytes) {
        var numbers = new ArrayList<Integer>();
        for (byte one : bytes) numbers.add(Byte.toUnsignedInt(one));
        return numbers;
    }

    private static Instant instant(Object value) {
        if (value instanceof LocalDateTime local) return local.toInstant(ZoneOffset.UTC);
        if (value instanceof TemporalAccessor time) return Instant.from(time);
        return value instanceof Date date ? date.toInstant() : Instant.parse(value.toString());
    }

    private static Object microseconds(Duration span) {
        BigInteger whole = BigInteger.valueOf(span.getSeconds()).multiply(BigInteger.valueOf(1_000_000));
        return whole.add(BigInteger.valueOf(span.getNano() / 1000)).longValueExact();
    }
}
