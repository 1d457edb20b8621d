package jeton;

import java.util.ArrayList;
import java.util.List;

/** One line of the algorithm as a slide would state it. Keep each in a {@code static final} field. */
public final class Rule {
    /** The two parts of each, in the order in which they were made. */
    static final List<List<String>> ALL = new ArrayList<>();

    final int place = ALL.size();

    /** As in {@code new Rule("To enter", "ask everyone.")}. */
    public Rule(String when, String then) {
        if (Node.request != null) {
            throw new Misuse("make each Rule once, in a `static final` field of your node");
        }
        ALL.add(List.of(when, then));
    }
}
