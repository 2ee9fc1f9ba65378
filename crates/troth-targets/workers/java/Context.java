package troth.worker;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The context of an action. Each method is noted in a transcript, and answered from a list that Troth sends. */
final class Context implements InvocationHandler {
    /** Each entry comes after a comma. */
    private static final StringBuilder TRANSCRIPT = new StringBuilder();
    private static final Results RESULTS = new Results(TRANSCRIPT);

    private record Operation(int index, Shape shape, Convert decoder) {}

    private final Map<Method, Operation> operations;
    private final Iterator<?> answers;
    private boolean isOpen = true;

    private Context(Map<Method, Operation> operations, List<?> answers) {
        this.operations = operations;
        this.answers = answers.iterator();
    }

    static Convert maker(Shape shape, Declared type, Arguments arguments) {
        if (!type.raw().isInterface()) throw Problem.blocked("an action's context is an interface, not " + type);
        var operations = new HashMap<Method, Operation>();
        for (Method method : type.raw().getMethods()) {
            int index = Shape.find(method.getName(), shape.fieldNames);
            if (index < 0) continue;
            Shape operation = shape.part(index);
            if (method.getParameterCount() != operation.parts.size()) {
                throw Problem.blocked("`" + method.getName() + "` must take " + operation.parts.size() + " arguments");
            }
            boolean isAnswered = operation.result != null;
            Convert decoder = isAnswered ? arguments.decoder(operation.result, type.resolve(method.getGenericReturnType())) : null;
            operations.put(method, new Operation(index, operation, decoder));
        }
        Class<?>[] interfaces = {type.raw()};
        return answers -> Proxy.newProxyInstance(type.raw().getClassLoader(), interfaces, new Context(operations, (List<?>) answers));
    }

    /** Puts the transcript beside the reply that starts here. */
    static void enclose(StringBuilder out, int start) {
        out.insert(start, "[[" + TRANSCRIPT.substring(Math.min(1, TRANSCRIPT.length())) + "],").append(']');
        TRANSCRIPT.setLength(0);
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
        if (method.getDeclaringClass() == Object.class) return method.invoke(this, given);
        Operation operation = operations.get(method);
        if (operation == null && method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, given);
        if (!isOpen) throw stop();
        int start = TRANSCRIPT.length();
        try {
            if (operation == null) throw Problem.blocked(method.getName());
            TRANSCRIPT.append(",[").append(operation.index);
            for (int place = 0; place < operation.shape.parts.size(); place++) {
                TRANSCRIPT.append(',');
                RESULTS.write(operation.shape.part(place), given[place]);
            }
            start = TRANSCRIPT.append(']').length();
            if (operation.decoder == null) return null;
            if (answers.hasNext()) return operation.decoder.apply(answers.next());
        } catch (Problem problem) {
            TRANSCRIPT.setLength(start);
            problem.write(TRANSCRIPT.append(','));
        }
        throw stop();
    }

    /** Closes the transcript, so that nothing more that the code does counts. */
    private Problem stop() {
        isOpen = false;
        return Problem.blocked("stopped");
    }
}
