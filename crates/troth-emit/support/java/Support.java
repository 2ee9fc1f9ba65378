import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.ToLongBiFunction;
import java.util.regex.Pattern;

/** What emitted Java calls. Only the parts that a model needs are copied into it. */
final class Support {
    // Parts.

    /** The model has no answer: an overflow, a bad index, or a broken {@code requires} or refinement. */
    public static final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1;

        Fault(String message) {
            super(message);
        }
    }

    /** An {@code ensures} or an {@code assert} of the model is false. */
    public static final class BrokenPromise extends RuntimeException {
        private static final long serialVersionUID = 1;

        BrokenPromise(String message) {
            super(message);
        }
    }

    private static boolean faults(Runnable action) {
        try {
            action.run();
            return false;
        } catch (Fault fault) {
            return true;
        }
    }

    private static int atMost(long count, int most, String what) {
        if (count < 0 || count > most) throw new Fault(what + " must be from 0 to " + most + ", not " + count);
        return (int) count;
    }

    private static long fitInt(LongSupplier exact) {
        try {
            return exact.getAsLong();
        } catch (ArithmeticException overflow) {
            throw new Fault("integer overflow");
        }
    }

    private static long addInts(long a, long b) {
        return fitInt(() -> Math.addExact(a, b));
    }

    private static long subtractInts(long a, long b) {
        return fitInt(() -> Math.subtractExact(a, b));
    }

    private static long multiplyInts(long a, long b) {
        return fitInt(() -> Math.multiplyExact(a, b));
    }

    private static long divideInts(long a, long b) {
        if (b == 0) throw new Fault("division by zero");
        return b == -1 ? fitInt(() -> Math.negateExact(a)) : a / b;
    }

    private static long remainderInts(long a, long b) {
        if (b == 0) throw new Fault("division by zero");
        return a % b;
    }

    private static long shiftBitsLeft(long whole, long bits) {
        return whole << atMost(bits, 63, "a shift");
    }

    private static long shiftBitsRight(long whole, long bits) {
        return whole >> atMost(bits, 63, "a shift");
    }

    private static double intToFloat(long whole) {
        return whole;
    }

    private static BigDecimal fitDecimal(BigDecimal exact) {
        BigDecimal plain = exact.stripTrailingZeros();
        if (plain.scale() < 0) plain = plain.setScale(0);
        if (plain.precision() > 28 || plain.scale() > 28) {
            throw new Fault("decimal overflow: the exact result needs more than 28 digits");
        }
        return plain;
    }

    private static BigDecimal addDecimals(BigDecimal a, BigDecimal b) {
        return fitDecimal(a.add(b));
    }

    private static BigDecimal subtractDecimals(BigDecimal a, BigDecimal b) {
        return fitDecimal(a.subtract(b));
    }

    private static BigDecimal multiplyDecimals(BigDecimal a, BigDecimal b) {
        return fitDecimal(a.multiply(b));
    }

    private static BigDecimal divideDecimals(BigDecimal a, BigDecimal b) {
        if (b.signum() == 0) throw new Fault("division by zero");
        return fitDecimal(a.divide(b, 12, RoundingMode.HALF_EVEN));
    }

    private static BigDecimal remainderDecimals(BigDecimal a, BigDecimal b) {
        if (b.signum() == 0) throw new Fault("division by zero");
        return fitDecimal(a.remainder(b));
    }

    private static long compareDecimals(BigDecimal a, BigDecimal b) {
        return a.compareTo(b);
    }

    private static long decimalPlaces(BigDecimal x) {
        return Math.max(x.stripTrailingZeros().scale(), 0);
    }

    private static BigDecimal roundedDecimal(BigDecimal x, long places, RoundingMode rounding) {
        return fitDecimal(x.setScale(atMost(places, 28, "the number of places"), rounding));
    }

    private static BigDecimal roundDecimal(BigDecimal x, long places) {
        return roundedDecimal(x, places, RoundingMode.HALF_UP);
    }

    private static BigDecimal roundDecimalEven(BigDecimal x, long places) {
        return roundedDecimal(x, places, RoundingMode.HALF_EVEN);
    }

    private static BigDecimal floorDecimal(BigDecimal x, long places) {
        return roundedDecimal(x, places, RoundingMode.FLOOR);
    }

    private static long decimalToInt(BigDecimal x) {
        return fitInt(x.toBigInteger()::longValueExact);
    }

    private static long floatToInt(double x) {
        if (!(x >= -0x1p63 && x < 0x1p63)) throw new Fault("integer overflow");
        return (long) x;
    }

    private static double divideFloats(double a, double b) {
        return a / b;
    }

    private static double remainderFloats(double a, double b) {
        return a % b;
    }

    private static double powFloat(double x, double exponent) {
        return x == 1 || (x == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(x, exponent);
    }

    private static String fixedText(double x) {
        return new BigDecimal(x).setScale(28, RoundingMode.HALF_EVEN).toPlainString();
    }

    private static int checkedIndex(long index, int length) {
        if (index < 0 || index >= length) throw new Fault("index " + index + " is out of range: the length is " + length);
        return (int) index;
    }

    private static void checkSlice(long from, long to, long length) {
        if (from < 0 || from > to || to > length) {
            throw new Fault("the slice " + from + ".." + to + " is out of range: the length is " + length);
        }
    }

    /** By Unicode scalar values, where {@code compareTo} would go by UTF-16 units. */
    private static long compareTexts(String a, String b) {
        return Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray());
    }

    private static long textLen(String text) {
        return text.codePointCount(0, text.length());
    }

    private static List<String> textChars(String text) {
        return new ArrayList<>(text.codePoints().mapToObj(Character::toString).toList());
    }

    private static List<Long> codePoints(String text) {
        return new ArrayList<>(text.codePoints().asLongStream().boxed().toList());
    }

    private static String fromCodePoint(long code) {
        if (code < 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
            throw new Fault(code + " is not a Unicode scalar value");
        }
        return Character.toString((int) code);
    }

    private static String sliceText(String text, long from, long to) {
        checkSlice(from, to, textLen(text));
        return text.substring(text.offsetByCodePoints(0, (int) from), text.offsetByCodePoints(0, (int) to));
    }

    private static List<String> splitText(String text, String separator) {
        if (separator.isEmpty()) throw new Fault("`split` needs a separator that is not empty");
        return new ArrayList<>(List.of(text.split(Pattern.quote(separator), -1)));
    }

    private static final Map<String, Pattern> COMPILED_PATTERNS = new ConcurrentHashMap<>();

    private static boolean matchesPattern(String text, String pattern) {
        return COMPILED_PATTERNS.computeIfAbsent(pattern, Pattern::compile).matcher(text).matches();
    }

    private static long byteAt(byte[] data, long index) {
        return Byte.toUnsignedLong(data[checkedIndex(index, data.length)]);
    }

    private static byte[] listToBytes(List<Long> numbers) {
        byte[] data = new byte[numbers.size()];
        for (int index = 0; index < data.length; index++) data[index] = (byte) atMost(numbers.get(index), 255, "a byte");
        return data;
    }

    private static List<Long> bytesToList(byte[] data) {
        List<Long> numbers = new ArrayList<>();
        for (byte one : data) numbers.add(Byte.toUnsignedLong(one));
        return numbers;
    }

    @SafeVarargs
    private static <T> List<T> listOf(T... items) {
        List<T> list = new ArrayList<>();
        for (T item : items) list.add(item);
        return list;
    }

    private static <T> T listItem(List<T> items, long index) {
        return items.get(checkedIndex(index, items.size()));
    }

    private static <T> void listSet(List<T> items, long index, T item) {
        items.set(checkedIndex(index, items.size()), item);
    }

    private static <T> void listInsert(List<T> items, long index, T item) {
        items.add(checkedIndex(index, items.size() + 1), item);
    }

    private static <T> T listRemove(List<T> items, long index) {
        return items.remove(checkedIndex(index, items.size()));
    }

    private static <T> List<T> sliceList(List<T> items, long from, long to) {
        checkSlice(from, to, items.size());
        return new ArrayList<>(items.subList((int) from, (int) to));
    }

    private static <T> List<T> joinLists(List<T> left, List<T> right) {
        List<T> joined = new ArrayList<>(left);
        joined.addAll(right);
        return joined;
    }

    private static <T> List<T> reverseList(List<T> items) {
        List<T> reversed = new ArrayList<>(items);
        Collections.reverse(reversed);
        return reversed;
    }

    private static <T> List<T> sortList(List<T> items, ToLongBiFunction<T, T> compare) {
        List<T> sorted = new ArrayList<>(items);
        sorted.sort((a, b) -> Long.signum(compare.applyAsLong(a, b)));
        return sorted;
    }

    private static <T> boolean listContains(List<T> items, T item, ToLongBiFunction<T, T> compare) {
        return items.stream().anyMatch(other -> compare.applyAsLong(other, item) == 0);
    }

    private static <T> List<T> distinctItems(List<T> items, ToLongBiFunction<T, T> compare) {
        List<T> kept = new ArrayList<>();
        for (T item : items) if (!listContains(kept, item, compare)) kept.add(item);
        return kept;
    }

    private static <T> long compareLists(List<T> left, List<T> right, ToLongBiFunction<T, T> compare) {
        for (int index = 0; index < left.size() && index < right.size(); index++) {
            long order = compare.applyAsLong(left.get(index), right.get(index));
            if (order != 0) return order;
        }
        return left.size() - right.size();
    }

    /** A set or map goes by {@code equals}, which tells 1.0 from 1.00, so this finds the very key that it holds. */
    private static <T> T storedKey(List<T> keys, T key, ToLongBiFunction<T, T> compare) {
        for (T other : keys) if (compare.applyAsLong(other, key) == 0) return other;
        return key;
    }

    private static <K, V> V mapValue(Map<K, V> entries, K key) {
        if (!entries.containsKey(key)) throw new Fault("the map has no such key");
        return entries.get(key);
    }

    private static LocalDate fromEpochDay(long count) {
        if (count < -719_162 || count > 2_932_896) throw new Fault("the year is not from 1 to 9999");
        return LocalDate.ofEpochDay(count);
    }

    private static long epochMicroseconds(Instant instant) {
        return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
    }

    private static Instant fromEpochMicroseconds(long count) {
        fromEpochDay(Math.floorDiv(count, 86_400_000_000L));
        return Instant.EPOCH.plus(count, ChronoUnit.MICROS);
    }

    private static long durationLength(Duration duration) {
        return duration.getSeconds() * 1_000_000 + duration.getNano() / 1000;
    }
}
