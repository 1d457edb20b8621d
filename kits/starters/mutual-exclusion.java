import java.util.*;
import jeton.*;

@About(name = "A server", summary = "The first process lets one in at a time.", cost = "3")
public class Algorithm extends Node {
    static final Rule ASK = new Rule("To enter", "send REQUEST to the server, and enter on GRANT.");
    static final Rule LEAVE = new Rule("To leave", "send RELEASE to the server.");
    static final Rule SERVE = new Rule("As the server", "queue each REQUEST, and send GRANT to the head of the queue.");

    Deque<Integer> queue = new ArrayDeque<>();
    boolean waiting;

    @Override
    protected void onRequest() {
        waiting = true;
        send(processes().get(0), "REQUEST");
        because(ASK, "asks the server");
    }

    @Override
    protected void onRelease() {
        send(processes().get(0), "RELEASE");
        because(LEAVE, "tells the server");
    }

    @Override
    protected void onMessage(int sender, Message message) {
        if (message.kind().equals("GRANT")) {
            waiting = false;
            enter();
            because(ASK, "enters");
        } else if (message.kind().equals("REQUEST")) {
            queue.add(sender);
            because(SERVE, "queues p" + sender);
            if (queue.size() == 1) {
                send(sender, "GRANT");
            }
        } else {
            queue.poll();
            because(SERVE, "takes p" + sender + " off the queue");
            if (!queue.isEmpty()) {
                send(queue.peek(), "GRANT");
            }
        }
    }

    @Override
    protected void onShow() {
        show("queue", queue);
        show("awaits", Map.of("GRANT", waiting ? List.of(processes().get(0)) : List.of()));
    }
}
