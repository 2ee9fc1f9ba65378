package troth.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;

/** Builds functions that turn wire values into the types that the code declares. */
final class Arguments {
    private static final List<String> FACTORIES = List.of("parse", "valueOf", "fromString", "of", "from");

    private final boolean isTolerant;
    /** The converters being built, so that a recursive type meets its own again. */
    private final Map<List<Object>, Convert[]> unfinished = new HashMap<>();

    Arguments(boolean isTolerant) {
        this.isTolerant = isTolerant;
    }

    Convert decoder(Shape shape, Declared type) {
        List<Object> key = List.of(shape, type.toString());
        Convert[] knot = unfinished.get(key);
        if (knot != null) return value -> knot[0].apply(value);
        var made = new Convert[1];
        unfinished.put(key, made);
        try {
            made[0] = build(shape, type);
            return made[0];
        } finally {
            unfinished.remove(key);
        }
    }

    private Convert build(Shape shape, Declared type) {
        if (shape.kind == Shape.Kind.CONTEXT) return Context.maker(shape, type, this);
        if (shape.kind == Shape.Kind.OPTION) {
            Convert item = decoder(shape.part(0), type);
            Object absent = absent(type.raw());
            return value -> {
                if (value == null && type.raw().isPrimitive()) throw Problem.outOfRange(type, "None");
                return value == null ? absent : item.apply(value);
            };
        }
        if (absent(type.raw()) != null) return present(shape, type);
        return switch (shape.kind) {
            case LIST, SET -> collection(shape, type);
            case MAP -> map(shape, type);
            case TUPLE -> tuple(shape, type);
            case RECORD -> Construction.of(this, shape, shape.fieldNames, type);
            case ENUM -> enumeration(shape, type);
            default -> scalar(shape, type);
        };
    }

    /** The empty value of an optional type. For any other it is null. */
    static Object absent(Class<?> type) {
        if (type == OptionalInt.class) return OptionalInt.empty();
        if (type == OptionalLong.class) return OptionalLong.empty();
        if (type == OptionalDouble.class) return OptionalDouble.empty();
        return type == Optional.class ? Optional.empty() : null;
    }

    static Problem mismatch(Shape shape, Declared type) {
        return Problem.blocked(type + " cannot stand for " + shape.name);
    }

    private Convert present(Shape shape, Declared type) {
        for (Method of : Members.methods(type.raw(), "of")) {
            Convert item = decoder(shape, type.raw() == Optional.class ? type.argument(0) : type.resolve(of.getParameterTypes()[0]));
            return value -> of.invoke(null, item.apply(value));
        }
        throw mismatch(shape, type);
    }

    private Convert scalar(Shape shape, Declared type) {
        for (Class<?> candidate : Scalars.types(shape.kind)) {
            if (type.boxed().isAssignableFrom(candidate)) return Scalars.conversion(shape.kind, candidate, isTolerant);
        }
        if (shape.kind == Shape.Kind.UNIT && !type.raw().isPrimitive()) return Convert.SAME;
        if (!type.isOwn()) throw mismatch(shape, type);
        // A class of the project's own that is made from one value, such as an id or a decimal.
        var makers = new ArrayList<Executable>();
        for (String name : FACTORIES) makers.addAll(Members.methods(type.raw(), name));
        makers.removeIf(method -> !Modifier.isStatic(method.getModifiers()) || ((Method) method).getReturnType() != type.raw());
        if (!type.raw().isEnum()) makers.addAll(Arrays.asList(type.raw().getDeclaredConstructors()));
        for (Class<?> candidate : Scalars.types(shape.kind)) {
            for (Executable maker : makers) {
                if (maker.getParameterCount() != 1 || type.resolve(maker.getParameterTypes()[0]).boxed() != candidate) continue;
                Convert inner = Scalars.conversion(shape.kind, candidate, isTolerant);
                if (Members.opened(maker) instanceof Method factory) return value -> factory.invoke(null, inner.apply(value));
                return value -> ((Constructor<?>) maker).newInstance(inner.apply(value));
            }
        }
        throw mismatch(shape, type);
    }

    private Convert collection(Shape shape, Declared type) {
        Convert item = decoder(shape.part(0), type.argument(0));
        if (type.raw().isArray()) {
            return value -> {
                List<?> items = (List<?>) value;
                Object array = Array.newInstance(type.raw().getComponentType(), items.size());
                for (int index = 0; index < items.size(); index++) Array.set(array, index, item.apply(items.get(index)));
                return array;
            };
        }
        Constructor<?> empty = shape.kind == Shape.Kind.SET
                ? container(shape, type, LinkedHashSet.class, TreeSet.class, ArrayList.class)
                : container(shape, type, ArrayList.class, ArrayDeque.class, LinkedList.class);
        return value -> {
            @SuppressWarnings("unchecked")
            var items = (Collection<Object>) empty.newInstance();
            for (Object one : (List<?>) value) items.add(item.apply(one));
            return items;
        };
    }

    private Convert map(Shape shape, Declared type) {
        Constructor<?> empty = container(shape, type, LinkedHashMap.class, TreeMap.class);
        Convert key = decoder(shape.part(0), type.argument(0));
        Convert item = decoder(shape.part(1), type.argument(1));
        return value -> {
            @SuppressWarnings("unchecked")
            var map = (Map<Object, Object>) empty.newInstance();
            for (Object pair : (List<?>) value) map.put(key.apply(((List<?>) pair).get(0)), item.apply(((List<?>) pair).get(1)));
            return map;
        };
    }

    private static Constructor<?> container(Shape shape, Declared type, Class<?>... choices) {
        for (Class<?> choice : choices) {
            if (!type.raw().isAssignableFrom(choice)) continue;
            for (Constructor<?> maker : choice.getConstructors()) if (maker.getParameterCount() == 0) return maker;
        }
        throw mismatch(shape, type);
    }

    private Convert tuple(Shape shape, Declared type) {
        if (type.isOwn()) {
            List<String> names = Members.fieldNames(type.raw());
            if (names.size() < shape.parts.size()) throw mismatch(shape, type);
            return Construction.of(this, shape, names.subList(0, shape.parts.size()), type);
        }
        boolean isEntry = type.raw() == Map.Entry.class && shape.parts.size() == 2;
        if (!isEntry && !type.raw().isAssignableFrom(ArrayList.class)) throw mismatch(shape, type);
        var decoders = new ArrayList<Convert>();
        for (Shape part : shape.parts) decoders.add(decoder(part, type.argument(isEntry ? decoders.size() : 0)));
        return value -> {
            var items = new ArrayList<Object>();
            for (Object one : (List<?>) value) items.add(decoders.get(items.size()).apply(one));
            return isEntry ? new AbstractMap.SimpleEntry<>(items.get(0), items.get(1)) : items;
        };
    }

    private Convert enumeration(Shape shape, Declared type) {
        var variants = new Convert[shape.parts.size()];
        if (type.isOwn()) addVariants(shape, type, variants);
        for (int index = 0; index < variants.length; index++) {
            Shape variant = shape.part(index);
            if (variant.parts.isEmpty() && type.raw().isAssignableFrom(String.class)) variants[index] = none -> variant.spelling;
            if (variants[index] == null) throw Problem.blocked("the variant `" + variant.name + "` has no counterpart in " + type);
        }
        if (!shape.hasPayloads) return value -> variants[((Long) value).intValue()].apply(List.of());
        return value -> {
            List<?> items = (List<?>) value;
            return variants[((Long) items.get(0)).intValue()].apply(items.subList(1, items.size()));
        };
    }

    /** Looks through an enum's constants, or a type's permitted or nested subclasses. */
    private void addVariants(Shape shape, Declared type, Convert[] variants) {
        Class<?> raw = type.raw();
        for (Object constant : raw.isEnum() ? raw.getEnumConstants() : new Object[0]) {
            int index = Results.variantOf(shape, constant);
            if (index >= 0 && shape.part(index).parts.isEmpty()) variants[index] = none -> constant;
        }
        for (Class<?> subclass : raw.isSealed() ? raw.getPermittedSubclasses() : raw.getDeclaredClasses()) {
            if (!raw.isAssignableFrom(subclass)) continue;
            int index = shape.variantNamed(subclass.getSimpleName());
            if (subclass.isEnum() || Modifier.isAbstract(subclass.getModifiers())) addVariants(shape, type.narrowed(subclass), variants);
            else if (index >= 0) variants[index] = decoder(shape.part(index), type.narrowed(subclass));
        }
    }
}
