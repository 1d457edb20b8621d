import java.util.*;
import jeton.*;

public class Solution extends Node {
    TreeSet<Integer> known = new TreeSet<>();

    @Override
    protected void onInit() {
        known.add(input());
    }

    @Override
    protected void onRound(int round) {
        int f = option("f");
        if (round <= f + 1) sendEach(others(), "known", "all", known);
        else decide(known.first());
    }

    @Override
    protected void onMessage(int sender, Message message) {
        Collection<Integer> all = message.get("all");
        known.addAll(all);
    }
}
