import java.util.*;
import jeton.*;

/** Ricart and Agrawala's mutual exclusion, with the kit. */
public class RicartAgrawala extends Node {
    int clock;
    Integer mine;
    Set<Integer> awaited = new HashSet<>();
    Set<Integer> deferred = new HashSet<>();

    @Override
    protected void onRequest() {
        mine = ++clock;
        awaited.addAll(others());
        sendEach(others(), "REQUEST", "stamp", mine);
        if (awaited.isEmpty()) enter();
    }

    @Override
    protected void onMessage(int sender, Message message) {
        if (message.kind().equals("REQUEST")) {
            int stamp = message.getInt("stamp");
            clock = Math.max(clock, stamp);
            if (mine != null && (mine < stamp || mine == stamp && id() < sender)) {
                note("Mine is earlier.");
                deferred.add(sender);
            } else {
                send(sender, "OK");
            }
        } else {
            awaited.remove(sender);
            if (awaited.isEmpty()) enter();
        }
    }

    @Override
    protected void onRelease() {
        sendEach(deferred, "OK");
        mine = null;
        deferred.clear();
    }
}
