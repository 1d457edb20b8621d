import java.util.*;
import jeton.*;

@About(name = "Open vote", summary = "Everyone hears every vote.", cost = "n(n-1)")
public class Algorithm extends Node {
    static final Rule VOTE = new Rule("On first hearing of the transaction", "send your vote to everyone.");
    static final Rule DECIDE = new Rule("With every vote", "commit if all are yes, and otherwise abort.");

    Map<Integer, String> votes = new TreeMap<>();

    @Override
    protected void onStart() {
        String vote = input();
        if (votes.putIfAbsent(id(), vote) == null) {
            sendEach(others(), "VOTE", "value", vote);
            because(VOTE, "votes " + vote);
        }
        if (votes.size() == processes().size()) {
            decide(votes.containsValue("no") ? "abort" : "commit");
            because(DECIDE);
        }
    }

    @Override
    protected void onMessage(int sender, Message message) {
        votes.put(sender, message.get("value"));
        onStart();
    }
}
