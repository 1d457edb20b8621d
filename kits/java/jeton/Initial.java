package jeton;

import java.lang.reflect.Field;
import java.util.*;

/**
 * A node as its constructor left it. The constructor runs before each event, so a comparator, a lambda or a logger
 * that it supplies need only be named in the state.
 */
final class Initial {
    private static final Map<Field, Boolean> IS_SUPPLIED = new HashMap<>();

    final Node node;
    /** By the name of the field that is or has it. */
    private final Map<String, Object> supplied = new LinkedHashMap<>();

    Initial(Node node) {
        this.node = node;
        for (Map.Entry<String, Field> entry : Fields.of(node.getClass()).entrySet()) {
            Object value = Fields.get(entry.getValue(), node), order = Containers.comparator(value);
            Object code = order == null ? value : order;
            boolean isCode = code instanceof Comparator || code != null && Code.isCode(code);
            if (isCode && isSupplied(entry.getValue(), code)) {
                supplied.put(entry.getKey(), code);
            }
        }
    }

    /** One that holds state, such as {@code stamps::get}, must be made again around the restored state. */
    private boolean isSupplied(Field field, Object code) {
        if (!IS_SUPPLIED.containsKey(field)) {
            try {
                IS_SUPPLIED.put(field, !Library.mayStayHeld(code) && !Packer.holdsState(code, this));
            } catch (Misuse unpackable) {
                IS_SUPPLIED.put(field, true);
            }
        }
        return IS_SUPPLIED.get(field);
    }

    String nameOf(Object value) {
        for (Map.Entry<String, Object> entry : supplied.entrySet()) {
            if (entry.getValue() == value) {
                return entry.getKey();
            }
        }
        return null;
    }

    Object called(String name) {
        return supplied.get(name);
    }
}
