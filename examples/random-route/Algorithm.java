import java.util.*;
import jeton.*;

@About(name = "A random route", summary = "A parcel finds its way by the toss of a coin.")
public class Algorithm extends Node {
    static final Rule FORWARD = new Rule("With the parcel", "toss a coin among the neighbours it has not visited.");
    static final Rule KEEP = new Rule("As the destination", "keep it, and output what its route cost.");

    boolean arrived;

    @Override
    protected void onStart() {
        carry(List.of(), 0);
    }

    @Override
    @SuppressWarnings("unchecked")
    protected void onMessage(int sender, Message message) {
        carry((List<Integer>) message.get("route"), message.getInt("cost"));
    }

    void carry(List<Integer> visited, int cost) {
        if (id() == optionInt("destination")) {
            arrived = true;
            output("cost", cost);
            because(KEEP, "keeps the parcel, whose route cost " + cost);
            return;
        }
        List<Integer> route = new ArrayList<>(visited);
        route.add(id());
        List<Integer> unvisited = new ArrayList<>(neighbours());
        unvisited.removeAll(route);
        int next = choose(unvisited);
        send(next, "PARCEL", "route", route, "cost", cost + weights().get(next));
        because(FORWARD, "sends it to p" + next);
    }
}
