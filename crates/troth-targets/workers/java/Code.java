package troth.worker;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;

/** What a reference names: the methods of one name in a class. */
record Code(Class<?> owner, String name, List<Method> methods) {
    /** Troth sets a system property for each source file, which names the file's own class. */
    static Code find(Map<?, ?> reference) {
        String path = (String) reference.get("name");
        int dot = path.lastIndexOf('.');
        String outer = "." + path.substring(0, dot + 1);
        String home = System.getProperty("troth.class:" + reference.get("file"), (String) reference.get("module"));
        String beside = home.substring(0, Math.max(0, home.lastIndexOf('.')));
        for (String prefix : dot < 0 ? List.of(home) : List.of(beside, home, "")) {
            String qualified = prefix + outer;
            Class<?> owner = load(qualified.substring(prefix.isEmpty() ? 1 : 0, qualified.length() - 1));
            if (owner == null) continue;
            List<Method> methods = Members.methods(owner, path.substring(dot + 1));
            if (methods.isEmpty()) throw Problem.blocked(owner.getName() + " has no method `" + path.substring(dot + 1) + "`");
            return new Code(owner, path, methods);
        }
        throw Problem.blocked("there is no class for `" + path + "` in " + reference.get("module"));
    }

    /** A function that takes nothing, or null for no reference. */
    static Callable<Object> hook(Object reference) {
        if (reference == null) return null;
        Code code = find((Map<?, ?>) reference);
        for (Method method : code.methods) {
            if (method.getParameterCount() == 0 && Modifier.isStatic(method.getModifiers())) return () -> awaited(method.invoke(null));
        }
        throw Problem.blocked("`" + code.name + "` must be static and take no arguments");
    }

    static Object awaited(Object result) throws Exception {
        if (result instanceof Future<?> future) return future.get();
        return result instanceof CompletionStage<?> stage ? stage.toCompletableFuture().get() : result;
    }

    Callable<Object> constructor() {
        for (Constructor<?> constructor : owner.getDeclaredConstructors()) {
            if (constructor.getParameterCount() == 0) return Members.opened(constructor)::newInstance;
        }
        throw Problem.blocked(owner.getName() + " needs arguments; name a function that makes one with `self`");
    }

    /** Loads a class by its name in source, where a dot may also lead into a nested class. */
    private static Class<?> load(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException absent) {
            int dot = name.lastIndexOf('.');
            return dot < 0 ? null : load(name.substring(0, dot) + '$' + name.substring(dot + 1));
        }
    }
}
