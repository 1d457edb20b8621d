import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;
import jeton.*;

public class Identity extends Node {
    static class Request {
        static final Request NONE = new Request(0);
        int who;

        Request(int who) {
            this.who = who;
        }
    }

    final AtomicInteger clock = new AtomicInteger();
    final Map<Request, Integer> stamps = new HashMap<>();
    final PriorityQueue<Request> queue =
            new PriorityQueue<>(Comparator.<Request, Integer>comparing(stamps::get).thenComparingInt(one -> one.who));
    final BitSet replied = new BitSet();
    Request mine = Request.NONE;

    Request add(int who, int stamp) {
        Request request = new Request(who);
        stamps.put(request, stamp);
        queue.add(request);
        return request;
    }

    void remove(int who) {
        queue.removeIf(one -> one.who == who);
        stamps.keySet().removeIf(one -> one.who == who);
    }

    void tryToEnter() {
        if (mine != Request.NONE && queue.peek() == mine && replied.cardinality() == others().size()) {
            mine = Request.NONE;
            replied.clear();
            enter();
        }
    }

    protected void onRequest() {
        mine = add(id(), clock.incrementAndGet());
        sendEach(others(), "REQUEST", "stamp", clock.get());
        tryToEnter();
    }

    protected void onMessage(int sender, Message message) {
        switch (message.kind()) {
            case "REQUEST" -> {
                clock.accumulateAndGet(message.getInt("stamp"), Math::max);
                add(sender, message.getInt("stamp"));
                send(sender, "REPLY");
            }
            case "REPLY" -> replied.set(sender);
            default -> remove(sender);
        }
        tryToEnter();
    }

    protected void onRelease() {
        remove(id());
        sendEach(others(), "RELEASE");
    }
}
