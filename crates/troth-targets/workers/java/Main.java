package troth.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Troth's Java worker. It answers the messages of docs/protocol.md. */
final class Main {
    private final Map<Object, Binding> bindings = new HashMap<>();
    private final StringBuilder out = new StringBuilder();
    private final Results results = new Results(out);
    private List<Shape> shapes;
    private Callable<Object> reset;

    /** Takes the paths to read requests from and to write replies to. */
    public static void main(String[] paths) throws IOException {
        var worker = new Main();
        try (var requests = new BufferedReader(new FileReader(paths[0], UTF_8), 1 << 16);
                var replies = new FileOutputStream(paths[1], true)) {
            for (String line; (line = requests.readLine()) != null; ) {
                replies.write(worker.answer(Json.parse(line)).getBytes(UTF_8));
            }
        }
        System.exit(0);
    }

    private String answer(Map<?, ?> request) {
        out.setLength(0);
        if (request.get("type").equals("call")) {
            call(request);
        } else {
            try {
                boolean hasReceiver = request.get("type").equals("start") ? start(request) : load(request);
                out.append("{\"type\":\"ready\",\"receiver\":").append(hasReceiver).append('}');
            } catch (Exception | Error error) {
                Json.quote(Problem.of(error, List.of()).getMessage(), out.append("{\"type\":\"blocked\",\"message\":")).append('}');
            }
        }
        return out.append('\n').toString();
    }

    private boolean start(Map<?, ?> request) throws Exception {
        shapes = Shape.table((List<?>) request.get("shapes"));
        if (request.get("setup") != null) Code.hook(request.get("setup")).call();
        reset = Code.hook(request.get("reset"));
        return false;
    }

    private boolean load(Map<?, ?> request) {
        var binding = new Binding(request, shapes);
        bindings.put(request.get("id"), binding);
        return binding.hasReceiver();
    }

    private void call(Map<?, ?> request) {
        Binding binding = bindings.get(request.get("id"));
        boolean isFresh = (Boolean) request.get("fresh");
        List<?> values = (List<?>) request.get("arguments");
        long count = (Long) request.get("count");
        out.append('[');
        for (int call = 0; call < count; call++) {
            int start = out.append(call > 0 ? "," : "").length();
            try {
                if (isFresh) Binding.RECEIVERS.clear();
                if (isFresh && reset != null) reset.call();
                binding.call(values, call, results);
            } catch (Exception | Error error) {
                out.setLength(start);
                Problem.of(error, List.of()).write(out);
            }
            if (binding.isAction) Context.enclose(out, start);
        }
        out.append(']');
    }
}
