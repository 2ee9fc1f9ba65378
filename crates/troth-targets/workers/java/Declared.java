package troth.worker;

import java.lang.invoke.MethodType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A type that the code declares, with its type arguments filled in. An array's one argument is its item. */
record Declared(Class<?> raw, List<Declared> arguments) {
    static final Declared ANY = new Declared(Object.class, List.of());

    /** A type as it is written inside this one. */
    Declared resolve(Type type) {
        if (type instanceof Class<?> plain) {
            return new Declared(plain, plain.isArray() ? List.of(resolve(plain.getComponentType())) : List.of());
        } else if (type instanceof ParameterizedType generic) {
            var given = new ArrayList<Declared>();
            for (Type argument : generic.getActualTypeArguments()) given.add(resolve(argument));
            return new Declared((Class<?>) generic.getRawType(), given);
        } else if (type instanceof GenericArrayType array) {
            Declared item = resolve(array.getGenericComponentType());
            return new Declared(item.raw.arrayType(), List.of(item));
        } else if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0]);
        }
        return argument(Arrays.asList(raw.getTypeParameters()).indexOf(type));
    }

    /** A subclass with the type arguments that make it one of these. */
    Declared narrowed(Class<?> subclass) {
        var supertypes = new ArrayList<>(Arrays.asList(subclass.getGenericInterfaces()));
        supertypes.add(subclass.getGenericSuperclass());
        var given = new ArrayList<Declared>();
        for (TypeVariable<?> variable : subclass.getTypeParameters()) {
            int place = -1;
            for (Type supertype : supertypes) {
                if (supertype instanceof ParameterizedType generic && generic.getRawType() == raw) {
                    place = Arrays.asList(generic.getActualTypeArguments()).indexOf(variable);
                }
            }
            given.add(argument(place));
        }
        return new Declared(subclass, given);
    }

    Declared argument(int index) {
        return index >= 0 && index < arguments.size() ? arguments.get(index) : ANY;
    }

    Class<?> boxed() {
        return MethodType.methodType(raw).wrap().returnType();
    }

    /** Whether the class is the project's or a library's, not the JDK's. */
    boolean isOwn() {
        return !raw.getModule().isNamed() && !raw.isArray();
    }

    @Override
    public String toString() {
        return raw.getTypeName() + (arguments.isEmpty() || raw.isArray() ? "" : arguments);
    }
}
