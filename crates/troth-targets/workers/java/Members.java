package troth.worker;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds a class's fields and methods by the spec's names. */
final class Members {
    private Members() {}

    /** The instance fields, in order, inherited ones first. */
    static List<Field> fields(Class<?> type) {
        if (type == null || type.getModule().isNamed()) return new ArrayList<>();
        List<Field> fields = fields(type.getSuperclass());
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) fields.add(opened(field));
        }
        return fields;
    }

    static List<String> fieldNames(Class<?> type) {
        var names = new ArrayList<String>();
        for (Field field : fields(type)) names.add(field.getName());
        return names;
    }

    static Field field(Class<?> type, String name) {
        int index = Shape.find(name, fieldNames(type));
        return index < 0 ? null : fields(type).get(index);
    }

    /** The methods of this name, or if there are none, of this name in another case. */
    static List<Method> methods(Class<?> type, String name) {
        var all = new ArrayList<>(Arrays.asList(type.getMethods()));
        for (Method method : type.getDeclaredMethods()) if (!Modifier.isPublic(method.getModifiers())) all.add(method);
        var exact = new ArrayList<Method>();
        var similar = new ArrayList<Method>();
        for (Method method : all) {
            if (method.isBridge() || method.getDeclaringClass() == Object.class) continue;
            if (method.getName().equals(name)) exact.add(opened(method));
            else if (Shape.plain(method.getName()).equals(Shape.plain(name))) similar.add(opened(method));
        }
        return exact.isEmpty() ? similar : exact;
    }

    static Method instanceMethod(Class<?> type, String name, int parameters) {
        for (Method method : methods(type, name)) {
            if (method.getParameterCount() == parameters && !Modifier.isStatic(method.getModifiers())) return method;
        }
        return null;
    }

    /** How to read a property, through its getter if it has one, or null. */
    static Convert reader(Class<?> type, String name) {
        for (String prefix : List.of("", "get", "is")) {
            Method getter = instanceMethod(type, prefix + name, 0);
            if (getter != null && getter.getReturnType() != void.class) return value -> getter.invoke(value);
        }
        Field field = field(type, name);
        return field == null ? null : field::get;
    }

    static <T extends AccessibleObject> T opened(T member) {
        member.trySetAccessible();
        return member;
    }
}
