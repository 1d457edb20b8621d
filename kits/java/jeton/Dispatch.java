package jeton;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Calls the handler that an event is for, and describes the algorithm. */
@SuppressWarnings("unchecked")
final class Dispatch {
    /** Ends a handler, which Jeton then calls again with one more choice. */
    static final class NoChoiceYet extends Error {
        private static final long serialVersionUID = 1;

        NoChoiceYet() {
            super(null, null, false, false);
        }
    }

    private Dispatch() {}

    static void event(Node node) throws ReflectiveOperationException {
        switch (node.<String>event("type")) {
            case "init" -> node.onInit();
            case "recover" -> node.onRecover();
            case "request" -> node.onRequest();
            case "release" -> node.onRelease();
            case "elect" -> node.onElect();
            case "start" -> node.onStart();
            case "broadcast" -> node.onBroadcast(node.event("value"));
            case "invoke" -> node.onInvoke(node.event("name"), node.event("value"));
            case "message" -> node.onMessage(node.<Integer>event("from"), new Message(node.event("kind"), node.event("body")));
            case "timeout" -> node.onTimeout(node.event("timer"));
            case "round" -> node.onRound(node.<Integer>event("round"));
            default -> operation(node);
        }
    }

    /** Any other operation, such as `write`, goes to the method {@code onWrite}, with its values in order. */
    private static void operation(Node node) throws ReflectiveOperationException {
        Map<String, Object> values = new LinkedHashMap<>((Map<String, Object>) Node.request.get("event"));
        StringBuilder name = new StringBuilder("on");
        for (String word : ((String) values.remove("type")).split("-")) {
            name.append(Character.toUpperCase(word.charAt(0))).append(word.substring(1));
        }
        Method handler = find(node.getClass(), name.toString(), values.size());
        String form = name + "(" + String.join(", ", values.keySet()) + ")";
        if (handler == null) {
            throw new Misuse("there is no method `" + form + "` to handle the event `" + node.event("type") + "`");
        }
        try {
            handler.setAccessible(true);
            handler.invoke(node, values.values().toArray());
        } catch (IllegalArgumentException mismatch) {
            throw new Misuse("`" + form + "` cannot take " + values.values() + ": declare its parameters as Object");
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof NoChoiceYet stop) {
                throw stop;
            }
            throw thrown;
        }
    }

    private static Method find(Class<?> type, String name, int parameters) {
        for (Class<?> level = type; level != Node.class; level = level.getSuperclass()) {
            for (Method method : level.getDeclaredMethods()) {
                if (method.getName().equals(name) && method.getParameterCount() == parameters) {
                    return method;
                }
            }
        }
        return null;
    }

    /** Empty if the program says nothing of itself. */
    static Map<String, Object> about(Class<?> node) {
        Map<String, Object> parts = new LinkedHashMap<>();
        About about = node.getAnnotation(About.class);
        if (about != null) {
            parts.putAll(Map.of("name", about.name(), "summary", about.summary(), "cost", about.cost()));
            parts.putAll(Map.of("heavy_cost", about.heavyCost(), "needs_fifo", about.needsFifo()));
            parts.put("periods", new ArrayList<>(List.of(about.periods())));
            parts.put("drawn", new ArrayList<>(List.of(about.drawn())));
        }
        if (!Rule.ALL.isEmpty()) {
            parts.put("rules", Rule.ALL);
        }
        return parts;
    }
}
