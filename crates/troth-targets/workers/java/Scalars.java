package troth.worker;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.UUID;

/** Turns single wire values into the JDK's types. */
final class Scalars {
    private Scalars() {}

    /** The types that can stand for a kind of value, best first. */
    static List<Class<?>> types(Shape.Kind kind) {
        return switch (kind) {
            case UNIT -> List.of(Void.class);
            case BOOL -> List.of(Boolean.class);
            case INT -> List.of(
                    Long.class, Integer.class, BigInteger.class, Short.class, Byte.class, BigDecimal.class, Double.class);
            case FLOAT -> List.of(Double.class, Float.class, BigDecimal.class);
            case DECIMAL -> List.of(BigDecimal.class, String.class, Double.class, Float.class);
            case STRING -> List.of(String.class, Character.class);
            case BYTES -> List.of(byte[].class);
            case DATE -> List.of(LocalDate.class, String.class);
            case INSTANT -> List.of(
                    Instant.class, OffsetDateTime.class, ZonedDateTime.class, LocalDateTime.class, Date.class, String.class);
            case DURATION -> List.of(Duration.class);
            case UUID -> List.of(UUID.class, String.class);
            default -> List.of();
        };
    }

    /** How to make one of {@link #types}. With a tolerance, a number may be rounded to fit a float. */
    static Convert conversion(Shape.Kind kind, Class<?> type, boolean isTolerant) {
        if (type == String.class || type == Long.class || type == Boolean.class) return Convert.SAME;
        return switch (kind) {
            case INT -> value -> whole((Long) value, type);
            case FLOAT -> value -> real(value instanceof Number n ? n.doubleValue() : Double.parseDouble((String) value), type, isTolerant);
            case DECIMAL -> value -> decimal(new BigDecimal((String) value), type, isTolerant);
            case STRING -> value -> held(((String) value).length() == 1, type, value).toString().charAt(0);
            case BYTES -> value -> bytes((List<?>) value);
            case DATE -> value -> LocalDate.parse((String) value);
            case INSTANT -> value -> instant(Instant.parse((String) value), type);
            case DURATION -> value -> Duration.of((Long) value, ChronoUnit.MICROS);
            case UUID -> value -> UUID.fromString((String) value);
            default -> Convert.SAME;
        };
    }

    private static <T> T held(boolean fits, Class<?> type, T value) {
        if (!fits) throw Problem.outOfRange(type.getSimpleName(), value);
        return value;
    }

    private static Object whole(long value, Class<?> type) {
        if (type == Integer.class) return held(value == (int) value, int.class, value).intValue();
        if (type == Short.class) return held(value == (short) value, short.class, value).shortValue();
        if (type == Byte.class) return held(value == (byte) value, byte.class, value).byteValue();
        if (type == Double.class) return held(-(1L << 53) <= value && value <= 1L << 53, double.class, value).doubleValue();
        return type == BigInteger.class ? BigInteger.valueOf(value) : BigDecimal.valueOf(value);
    }

    private static Object real(double value, Class<?> type, boolean isTolerant) {
        if (type == Double.class) return value;
        if (type == BigDecimal.class) return BigDecimal.valueOf(held(Double.isFinite(value), type, value));
        boolean fits = Double.compare((float) value, value) == 0 || isTolerant && Float.isFinite((float) value);
        return held(fits, float.class, value).floatValue();
    }

    private static Object decimal(BigDecimal value, Class<?> type, boolean isTolerant) {
        if (type == BigDecimal.class) return value;
        Object near = type == Double.class ? (Object) value.doubleValue() : (Object) value.floatValue();
        held(isTolerant || new BigDecimal(near.toString()).compareTo(value) == 0, type, value);
        return near;
    }

    private static byte[] bytes(List<?> numbers) {
        byte[] bytes = new byte[numbers.size()];
        for (int index = 0; index < bytes.length; index++) bytes[index] = ((Long) numbers.get(index)).byteValue();
        return bytes;
    }

    private static Object instant(Instant value, Class<?> type) {
        if (type == Date.class) return Date.from(held(value.getNano() % 1_000_000 == 0, type, value));
        if (type == OffsetDateTime.class) return value.atOffset(ZoneOffset.UTC);
        if (type == ZonedDateTime.class) return value.atZone(ZoneOffset.UTC);
        return type == LocalDateTime.class ? LocalDateTime.ofInstant(value, ZoneOffset.UTC) : value;
    }
}
