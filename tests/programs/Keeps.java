package course.lab;

import java.util.*;
import jeton.*;

/** Fails unless every kind of value comes back as it was kept or sent. */
public class Keeps extends Node {
    enum Phase { IDLE, BUSY }

    record Pair(long stamp, int who) {}

    class Ticket {
        final int number;

        Ticket(int number) {
            this.number = number;
        }

        int total() {
            return number + count;
        }
    }

    int count;
    long big;
    Ticket ticket;
    int[][] grid = new int[2][2];
    List<Object> kept;
    final PriorityQueue<Pair> queue = new PriorityQueue<>(Comparator.comparing(Pair::stamp));

    static List<Object> values() {
        return Arrays.asList(7L, 2.0, 'c', "λ\n\"", null, Phase.BUSY, new Pair(1, 2), new TreeSet<>(List.of(3, 1)),
                new HashMap<>(Map.of(List.of(1, 2), Set.of("a"))), Double.POSITIVE_INFINITY);
    }

    @Override
    protected void onRequest() {
        count = 1;
        big = 1L << 40;
        ticket = new Ticket(4);
        grid[1][0] = 5;
        kept = values();
        queue.add(new Pair(9, 1));
        store(new Pair(3, 4));
        send(id(), "ALL", "sent", values());
        setTimer("check", 5);
    }

    @Override
    protected void onMessage(int sender, Message message) {
        check(values().equals(message.get("sent")));
        queue.add(new Pair(2, 2));
    }

    @Override
    protected void onTimeout(String timer) {
        check(values().equals(kept) && kept.get(7) instanceof TreeSet);
        check(big == 1L << 40 && ticket.total() == 5 && grid[1][0] == 5);
        check(queue.peek().who() == 2 && new Pair(3, 4).equals(stored()));
        System.out.println("tout va bien à " + timer);
        enter();
    }

    static void check(boolean holds) {
        if (!holds) throw new IllegalStateException("changed");
    }
}
