package troth.worker;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;

/** What rehearsal.jsonl calls, so that the JVM can archive the classes that a real run needs. */
record Rehearsal(int count, boolean flag, BigDecimal price, Instant at, List<Double> items, Tier tier) {
    enum Tier { GOLD }

    static Rehearsal same(Rehearsal value) {
        return value;
    }
}
