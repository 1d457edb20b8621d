import java.util.*;

import java.util.concurrent.atomic.*;
import jeton.*;

public class Solution extends Node {
    enum State { IDLE, WANT, IN }
    private int clock = 0;
    private State state = State.IDLE;
    private Req mine;
    private final PriorityQueue<Req> q = new PriorityQueue<>();
    private final Set<Integer> acks = new HashSet<>();

    @Override protected void onRequest() {
        clock++;
        state = State.WANT;
        mine = new Req(clock, id());
        q.add(mine);
        acks.clear();
        sendEach(others(), "REQ", "ts", clock);
    }
    @Override protected void onMessage(int sender, Message m) {
        clock = Math.max(clock, m.getInt("ts")) + 1;
        switch (m.kind()) {
            case "REQ" -> { q.add(new Req(m.getInt("ts"), sender)); send(sender, "ACK", "ts", clock); }
            case "ACK" -> acks.add(sender);
            case "REL" -> q.removeIf(r -> r.pid() == sender);
        }
        if (state == State.WANT && acks.size() == others().size() && q.peek().equals(mine)) { state = State.IN; enter(); }
    }
    @Override protected void onRelease() {
        state = State.IDLE;
        q.remove(mine);
        sendEach(others(), "REL", "ts", ++clock);
    }
}
