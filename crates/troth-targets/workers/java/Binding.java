package troth.worker;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** A bound method, ready to be called. */
final class Binding {
    /** The current case's receivers, by what made them. */
    static final Map<Object, Object> RECEIVERS = new HashMap<>();

    final boolean isAction;

    private final Shape parameters = new Shape();
    private final Shape result;
    private final boolean isFallible;
    private final List<?> raises;
    private final Object receiverKey;
    private final Callable<Object> makeReceiver;
    private Method method;
    private List<Convert> decoders;

    Binding(Map<?, ?> request, List<Shape> shapes) {
        parameters.addFields((List<?>) request.get("parameters"), shapes);
        result = Shape.at(request.get("result"), shapes);
        isFallible = (Boolean) request.get("fallible");
        isAction = Boolean.TRUE.equals(request.get("action"));
        raises = (List<?>) request.get("raises");
        Code code = Code.find((Map<?, ?>) request.get("function"));
        choose(code, new Arguments(request.get("within") != null));
        Object maker = request.get("receiver");
        receiverKey = maker == null ? code.owner() : maker;
        makeReceiver = !hasReceiver() ? null : maker == null ? code.constructor() : Code.hook(maker);
    }

    boolean hasReceiver() {
        return !Modifier.isStatic(method.getModifiers());
    }

    /** Picks the overload whose types are nearest to the spec's. */
    private void choose(Code code, Arguments arguments) {
        Problem cause = Problem.blocked("`" + code.name() + "` does not take " + parameters.parts.size() + " arguments");
        int least = Integer.MAX_VALUE;
        boolean isTied = false;
        for (Method candidate : code.methods()) {
            if (candidate.getParameterCount() != parameters.parts.size()) continue;
            var built = new ArrayList<Convert>();
            int distance = 0;
            try {
                for (Type type : candidate.getGenericParameterTypes()) {
                    Shape shape = parameters.part(built.size());
                    Declared declared = Declared.ANY.resolve(type);
                    built.add(arguments.decoder(shape, declared));
                    int rank = Scalars.types(shape.kind).indexOf(declared.boxed());
                    distance += (rank < 0 ? 20 : 2 * rank) + (declared.raw().isPrimitive() ? 0 : 1);
                }
            } catch (Problem problem) {
                cause = problem.within("for `" + parameters.fieldNames.get(built.size()) + "`");
                continue;
            }
            if (distance > least) continue;
            isTied = distance == least;
            least = distance;
            method = candidate;
            decoders = built;
        }
        if (method == null) throw cause;
        if (isTied) throw Problem.blocked("more than one overload of `" + code.name() + "` fits; bind a method that calls one");
    }

    /** Makes the call at this place in a batch. Throws what is not a value. */
    void call(List<?> values, int call, Results results) throws Exception {
        if (hasReceiver() && !RECEIVERS.containsKey(receiverKey)) RECEIVERS.put(receiverKey, makeReceiver.call());
        var given = new Object[decoders.size()];
        try {
            for (int index = 0; index < given.length; index++) {
                given[index] = decoders.get(index).apply(values.get(call * given.length + index));
            }
        } catch (Exception error) {
            throw Problem.whileBuilding(error, raises);
        }
        Object returned;
        try {
            returned = Code.awaited(method.invoke(RECEIVERS.get(receiverKey), given));
        } catch (Exception error) {
            throw Problem.of(error, raises);
        }
        results.write(result, isFallible && returned != null ? succeeded(returned) : returned);
    }

    /** Opens a returned `Ok`. A returned `Err` is a refusal. */
    private Object succeeded(Object returned) throws IllegalAccessException {
        String name = returned.getClass().getSimpleName();
        boolean isError = name.equals("Err") || name.equals("Failure");
        if (!isError && !name.equals("Ok") && !name.equals("Success")) {
            if (result.kind == Shape.Kind.UNIT && Results.readsAsRefusal(returned)) throw Problem.unfit(result, returned);
            return returned;
        }
        if (name.equals(result.name) || result.kind == Shape.Kind.ENUM && result.variantNamed(name) >= 0) return returned;
        List<Field> fields = Members.fields(returned.getClass());
        Object held = fields.isEmpty() ? null : fields.get(0).get(returned);
        if (isError) throw Problem.returned(held, raises);
        return held;
    }
}
