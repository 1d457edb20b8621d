import java.util.*;
import jeton.*;

@About(name = "Roll call", summary = "All give their ids, and the highest leads.", cost = "n(n-1)")
public class Algorithm extends Node {
    static final Rule JOIN = new Rule("On first hearing of an election", "send HERE to everyone.");
    static final Rule NAME = new Rule("When all are here", "name the highest id.");

    TreeSet<Integer> here = new TreeSet<>();

    @Override
    protected void onElect() {
        if (here.add(id())) {
            sendEach(others(), "HERE");
            because(JOIN, "tells everyone that it is here");
        }
        if (here.size() == processes().size()) {
            nameLeader(here.last());
            because(NAME, "names p" + here.last());
        }
    }

    @Override
    protected void onMessage(int sender, Message message) {
        here.add(sender);
        onElect();
    }
}
