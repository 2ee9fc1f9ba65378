package troth.worker;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;

/** Makes an object from named values: by a constructor, then by setters or fields for what that leaves. */
final class Construction implements Convert {
    private final Constructor<?> constructor;
    private final Object[] defaults;
    private final List<Slot> slots = new ArrayList<>();

    /** Where one value goes: to the constructor's parameter at `place`, or else to a setter or a field. */
    private record Slot(int place, Method setter, Field field, Convert decode) {}

    /** Uses the constructor that takes the most of the values. */
    static Convert of(Arguments arguments, Shape shape, List<String> names, Declared type) {
        if (!type.isOwn() || Modifier.isAbstract(type.raw().getModifiers())) throw Arguments.mismatch(shape, type);
        Construction best = null;
        Problem cause = Arguments.mismatch(shape, type);
        for (Constructor<?> constructor : type.raw().getDeclaredConstructors()) {
            if (best != null && best.defaults.length >= constructor.getParameterCount()) continue;
            try {
                best = new Construction(arguments, shape, names, type, Members.opened(constructor));
            } catch (Problem problem) {
                cause = problem;
            }
        }
        if (best == null) throw cause;
        return best;
    }

    private Construction(Arguments arguments, Shape shape, List<String> names, Declared type, Constructor<?> constructor) {
        this.constructor = constructor;
        Parameter[] parameters = constructor.getParameters();
        List<String> parameterNames = parameterNames(type.raw(), parameters);
        for (String name : names) {
            int place = Shape.find(name, parameterNames);
            Method setter = Members.instanceMethod(type.raw(), "set" + name, 1);
            Field field = Members.field(type.raw(), name);
            if (place < 0 && setter == null && (field == null || Modifier.isFinal(field.getModifiers()))) {
                throw Problem.blocked("the field `" + name + "` has no counterpart in " + type);
            }
            Type declared = place >= 0
                    ? parameters[place].getParameterizedType()
                    : setter != null ? setter.getGenericParameterTypes()[0] : field.getGenericType();
            slots.add(new Slot(place, setter, field, arguments.decoder(shape.part(slots.size()), type.resolve(declared))));
        }
        defaults = new Object[parameters.length];
        for (int place = 0; place < defaults.length; place++) {
            defaults[place] = Arguments.absent(parameters[place].getType());
            if (defaults[place] == null && Shape.find(parameterNames.get(place), names) < 0) {
                throw Problem.blocked(type + " needs `" + parameterNames.get(place) + "`, which " + shape.name + " lacks");
            }
        }
    }

    /** A class compiled without `-parameters` is taken to list its fields in order. */
    private static List<String> parameterNames(Class<?> type, Parameter[] parameters) {
        List<Field> fields = Members.fields(type);
        var names = new ArrayList<String>();
        for (Parameter parameter : parameters) {
            Field field = fields.size() == parameters.length ? fields.get(names.size()) : null;
            boolean isField = !parameter.isNamePresent() && field != null && field.getType() == parameter.getType();
            names.add(isField ? field.getName() : parameter.getName());
        }
        return names;
    }

    @Override
    public Object apply(Object value) throws Exception {
        List<?> values = (List<?>) value;
        Object[] given = defaults.clone();
        for (int index = 0; index < values.size(); index++) {
            Slot slot = slots.get(index);
            if (slot.place >= 0) given[slot.place] = slot.decode.apply(values.get(index));
        }
        Object made = constructor.newInstance(given);
        for (int index = 0; index < values.size(); index++) {
            Slot slot = slots.get(index);
            boolean keepsDefault = slot.place < 0 && values.get(index) == null && slot.field != null && slot.field.get(made) != null;
            if (slot.place >= 0 || keepsDefault) continue;
            Object part = slot.decode.apply(values.get(index));
            if (slot.setter != null) slot.setter.invoke(made, part);
            else slot.field.set(made, part);
        }
        return made;
    }
}
