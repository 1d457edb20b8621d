package jeton;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * One process of a distributed algorithm. Extend it, and override the handlers that you need.
 * Its fields are the process's state, which Jeton keeps between events. Static and transient fields are not kept.
 */
@SuppressWarnings("unchecked")
public abstract class Node {
    /** The request being handled, and the reply so far. */
    static Map<String, Object> request, reply;
    /** The choices that the request has and the handler has not yet used. Null while the constructor runs. */
    static Iterator<Integer> choices;

    /** The run begins. */
    protected void onInit() {}

    /** The process restarts after a crash, with fresh fields and {@link #stored}. */
    protected void onRecover() {}

    /** The application wants the critical section. */
    protected void onRequest() {}

    /** The application has left the critical section. */
    protected void onRelease() {}

    /** The process is to call an election. */
    protected void onElect() {}

    /** The process is to set the algorithm going. */
    protected void onStart() {}

    /** The application submits a value. */
    protected void onBroadcast(Object value) {}

    /** The action `invoke` has named something to do. With no value, that is null. */
    protected void onInvoke(String name, Object value) {}

    protected void onMessage(int sender, Message message) {}

    protected void onTimeout(String timer) {}

    /** A round begins, counted from 1. What was sent in the one before has arrived. */
    protected void onRound(int round) {}

    /** An event is over. Call {@link #show}, and change nothing. */
    protected void onShow() {}

    public final int id() {
        return (Integer) request.get("id");
    }

    /** Every id, in ring order. */
    public final List<Integer> processes() {
        return ids("processes");
    }

    /** Every id but its own, lowest first. */
    public final List<Integer> others() {
        List<Integer> others = processes();
        others.remove((Integer) id());
        others.sort(null);
        return others;
    }

    public final List<Integer> neighbours() {
        return ids("neighbours");
    }

    /** By neighbour, lowest first, the weight of the edge to it. */
    public Map<Integer, Integer> weights() {
        Map<String, Integer> given = (Map<String, Integer>) request.getOrDefault("weights", Map.of());
        Map<Integer, Integer> weights = new TreeMap<>();
        for (int neighbour : neighbours()) {
            weights.put(neighbour, given.getOrDefault(String.valueOf(neighbour), 1));
        }
        return weights;
    }

    /** Those that it believes dead. */
    public final List<Integer> suspects() {
        return ids("suspects");
    }

    /** Its successor on a ring, or null. */
    public final Integer next() {
        return (Integer) request.get("next");
    }

    /** Its neighbour toward the first holder of the token in a tree, or null. */
    public final Integer parent() {
        return (Integer) request.get("parent");
    }

    /** Its proposal, order or vote: an Integer, a Double, a String or null. */
    public final <T> T input() {
        return (T) request.get("input");
    }

    /** What its physical clock reads, where clocks are to be synchronised. */
    public final double physicalTime() {
        return ((Number) request.getOrDefault("time", 0)).doubleValue();
    }

    /** An option of the lesson, as in {@code String fallback = option("default")}. */
    public final <T> T option(String name) {
        Map<String, Object> options = (Map<String, Object>) request.get("options");
        if (!options.containsKey(name)) {
            throw new Misuse("there is no option \"" + name + "\" among " + options.keySet());
        }
        return (T) options.get(name);
    }

    /** An option that is a whole number or an id, as in {@code 2 * optionInt("timeout")}. */
    public final int optionInt(String name) {
        if (this.<Object>option(name) instanceof Integer whole) {
            return whole;
        }
        throw new Misuse("the option \"" + name + "\" is not an int");
    }

    /** A field of the event, or null. A request may carry a "stamp" and a "resource". */
    public final <T> T event(String name) {
        return (T) ((Map<String, Object>) request.get("event")).get(name);
    }

    /** What {@link #store} last kept, or null. */
    public final <T> T stored() {
        return (T) Unpacker.unpack(reply.getOrDefault("store", request.get("stored")));
    }

    /** Sends to a neighbour or to itself, as in {@code send(2, "REQUEST", "stamp", 7)}. The kind may be an enum. */
    public final void send(int to, Object kind, Object... namesAndValues) {
        Map<String, Object> body = new LinkedHashMap<>();
        for (int place = 0; place < namesAndValues.length; place += 2) {
            if (place + 1 == namesAndValues.length || !(namesAndValues[place] instanceof String name)) {
                throw new Misuse("after the kind, send takes a name and a value for each field");
            }
            try {
                body.put(name, sent(namesAndValues[place + 1]));
            } catch (Misuse misuse) {
                throw new Misuse("in `" + name + "`, " + misuse.getMessage());
            }
        }
        Objects.requireNonNull(kind, "the kind is null");
        add("send", Map.of("to", to, "kind", datum(kind), "body", body));
    }

    /** Sends the same message to each of them, lowest id first. */
    public final void sendEach(Collection<Integer> recipients, Object kind, Object... namesAndValues) {
        for (int to : new TreeSet<>(recipients)) {
            send(to, kind, namesAndValues);
        }
    }

    /** Starts the timer, or starts it afresh. */
    public final void setTimer(String name, long ticks) {
        put("timers", name, ticks);
    }

    /** With this, Java takes {@code option("timeout")} for the Integer that it is. */
    public final void setTimer(String name, int ticks) {
        setTimer(name, (long) ticks);
    }

    /** The time must be whole, as {@code 2.0 * optionInt("timeout")} is. */
    public final void setTimer(String name, double ticks) {
        put("timers", name, Packer.pack(ticks));
    }

    public final void cancelTimer(String name) {
        put("timers", name, null);
    }

    /** Enters the critical section. */
    public final void enter() {
        put("output", "enter", true);
    }

    public final void nameLeader(Integer leader) {
        put("output", "leader", leader);
    }

    /** Decides a number, a text or null. */
    public final void decide(Object value) {
        put("output", "decide", datum(value));
    }

    /** Hands a broadcast value to the application. */
    public final void deliver(Object value) {
        List<Object> delivered = (List<Object>) part("output").getOrDefault("deliver", new ArrayList<>());
        delivered.add(datum(value));
        put("output", "deliver", delivered);
    }

    /** Tells the application something: one of the problem's outputs or, in a custom problem, any. */
    public void output(String name, Object value) {
        Map<String, Object> output = new LinkedHashMap<>();
        output.put("name", name);
        output.put("value", datum(value));
        add("outputs", output);
    }

    /** One of the items. A run draws it from the seed, and a search tries each. */
    public <T> T choose(List<T> items) {
        if (choices == null) {
            throw new Misuse("the constructor runs before every event, so it cannot choose: do that in onInit");
        } else if (items.isEmpty()) {
            throw new Misuse("there is nothing to choose from: the list is empty");
        } else if (!choices.hasNext()) {
            reply.putIfAbsent("choose", items.size());
            throw new Dispatch.NoChoiceYet();
        }
        return items.get(choices.next());
    }

    /** Lights the rule up. */
    public final void because(Rule rule) {
        reply.putIfAbsent("rules", new ArrayList<>());
        ((List<Integer>) reply.get("rules")).add(rule.place);
    }

    /** Lights the rule up, and says what the process does, as in "asks everyone". */
    public final void because(Rule rule, String text) {
        because(rule);
        reply.put("note", reply.containsKey("note") ? reply.get("note") + "; " + text : text);
    }

    /**
     * In {@link #onShow}, one of "token", "queue", "awaits", "role", "group" and "holds", or for the picture
     * "points_to", "branches", "blocked_by" and "cluster".
     */
    public void show(String part, Object value) {
        put("show", part, datum(value));
    }

    /** Keeps a value that survives a crash, in place of the last. Null changes nothing. */
    public final void store(Object value) {
        if (value != null) {
            reply.put("store", Packer.pack(value));
        }
    }

    /** Says why, beside this event in the log. */
    public final void note(String text) {
        reply.put("note", reply.containsKey("note") ? reply.get("note") + " " + text : text);
    }

    private static Object sent(Object value) {
        return value instanceof Long ? value : Packer.pack(value);
    }

    /** Jeton knows the constant of an enum by its name. */
    private static Object datum(Object value) {
        return value instanceof Enum<?> constant ? constant.name() : sent(value);
    }

    private static List<Integer> ids(String name) {
        return new ArrayList<>((List<Integer>) request.get(name));
    }

    static Map<String, Object> part(String name) {
        reply.putIfAbsent(name, new LinkedHashMap<>());
        return (Map<String, Object>) reply.get(name);
    }

    private static void put(String part, String name, Object value) {
        part(part).put(name, value);
        noteLine(part + "." + name);
    }

    private static void add(String part, Object item) {
        reply.putIfAbsent(part, new ArrayList<>());
        List<Object> items = (List<Object>) reply.get(part);
        noteLine(part + "." + items.size());
        items.add(item);
    }

    /** The line that has called the kit, for Jeton to name if what it asks for is wrong. */
    private static void noteLine(String key) {
        part("lines").put(key, Launch.placeOf(new Throwable()));
    }
}
