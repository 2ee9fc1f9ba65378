package troth.worker;

import java.lang.reflect.InvocationTargetException;
import java.time.DateTimeException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Everything that a call can come to other than a value. */
final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int FRAMES_SHOWN = 12;
    private static final int LONGEST_MESSAGE = 2000;

    private final String kind;
    private final int raises;

    private Problem(String kind, String message, int raises) {
        super(message, null, false, false);
        this.kind = kind;
        this.raises = raises;
    }

    /** The code does not fit the spec, whatever the input. */
    static Problem blocked(String message) {
        return new Problem("failed", message, -1);
    }

    static Problem outOfRange(Object type, Object value) {
        return new Problem("out_of_range", type + " cannot hold " + value, -1);
    }

    static Problem unfit(String message) {
        return new Problem("unfit", message, -1);
    }

    static Problem unfit(Shape expected, Object value) {
        return unfit("expected " + expected.name + ", got " + shortened(String.valueOf(value)));
    }

    /** An `Err` that the code returned. */
    static Problem returned(Object error, List<?> raises) {
        int index = error instanceof Enum<?> constant ? Shape.find(constant.name(), raises.stream().map(String::valueOf).toList()) : named(error, raises);
        return new Problem("refused", shortened(String.valueOf(error)), index);
    }

    /** A built-in type has a range. A class that validates its fields is part of the code under test. */
    static Problem whileBuilding(Throwable thrown, List<?> raises) {
        boolean isOurs = unwrapped(thrown) == thrown;
        boolean isRange = isOurs && (thrown instanceof ArithmeticException || thrown instanceof DateTimeException);
        return isRange ? new Problem("out_of_range", shortened(thrown.toString()), -1) : of(thrown, raises);
    }

    static Problem of(Throwable thrown, List<?> raises) {
        Throwable error = unwrapped(thrown);
        if (error instanceof Problem problem) return problem;
        int index = named(error, raises);
        return new Problem(index < 0 ? "failed" : "refused", index < 0 ? report(error) : shortened(error.toString()), index);
    }

    Problem within(String place) {
        return new Problem(kind, place + ": " + getMessage(), raises);
    }

    void write(StringBuilder out) {
        out.append("{\"problem\":\"").append(kind).append("\",");
        if (raises >= 0) out.append("\"raises\":").append(raises).append(',');
        Json.quote(getMessage(), out.append("\"message\":")).append('}');
    }

    /** The place in `raises` of the error's nearest class, or -1. */
    private static int named(Object error, List<?> raises) {
        for (Class<?> type = error == null ? null : error.getClass(); type != null; type = type.getSuperclass()) {
            // A root class stands only for itself, or it would excuse every crash.
            if (type != error.getClass() && type.isAssignableFrom(RuntimeException.class)) break;
            String qualified = "." + type.getName().replace('$', '.');
            for (int index = 0; index < raises.size(); index++) {
                if (qualified.endsWith("." + raises.get(index))) return index;
            }
        }
        return -1;
    }

    private static Throwable unwrapped(Throwable error) {
        boolean isWrapper = error instanceof InvocationTargetException
                || error instanceof ExecutionException
                || error instanceof CompletionException
                || error instanceof ExceptionInInitializerError;
        return isWrapper && error.getCause() != null ? unwrapped(error.getCause()) : error;
    }

    /** The exception, then the user's frames from the innermost out. */
    private static String report(Throwable error) {
        var report = new StringBuilder(shortened(error.toString()));
        int shown = 0;
        for (StackTraceElement frame : error.getStackTrace()) {
            boolean isOwn = frame.getModuleName() == null
                    && !frame.getClassName().startsWith("troth.worker.")
                    && !frame.getClassName().startsWith("jdk.");
            if (isOwn && shown++ < FRAMES_SHOWN) report.append("\n  at ").append(frame);
        }
        if (error.getCause() != null) report.append("\ncaused by ").append(shortened(error.getCause().toString()));
        return report.toString();
    }

    private static String shortened(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
    }
}
