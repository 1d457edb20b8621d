package jeton;

import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.*;

/**
 * Turns Java values into JSON. A key that starts with "$" says what a value was. An object that is reached twice is
 * written once, in the list "$shared", and as a "$ref" to its place wherever it occurs.
 */
@SuppressWarnings("unchecked")
final class Packer {
    static final Map<String, Object> NODE = Map.of("$code", "this");

    private static final int MOST_SORTED_DEPTH = 12;
    private static final Comparator<Object> BY_VALUE = new Comparator<>() {
        @Override
        public int compare(Object a, Object b) {
            String first = Json.write(a, MOST_SORTED_DEPTH), second = Json.write(b, MOST_SORTED_DEPTH);
            return first.length() == second.length() ? first.compareTo(second) : first.length() - second.length();
        }
    };

    /** Null for a value that stands alone. */
    private final Initial initial;
    private final boolean knowsConstants;
    /** The packed form of each object. Together they are a graph, which {@link #whole} makes a tree. */
    private final Map<Object, Object> seen = new IdentityHashMap<>(4);
    /** The packed forms that were reached again, with their places once they have them. */
    private final Map<Object, Integer> shared = new IdentityHashMap<>(0);
    private final List<Object> table = new ArrayList<>();

    private Packer(Initial initial, boolean knowsConstants) {
        this.initial = initial;
        this.knowsConstants = knowsConstants;
    }

    /** A value that stands alone, such as a field of a message. */
    static Object pack(Object value) {
        if (isAtom(value)) {
            return value;
        }
        Packer packer = new Packer(null, true);
        return packer.whole(packer.value(value));
    }

    static Object state(Initial initial) {
        Packer packer = new Packer(initial, true);
        return packer.whole(packer.fields(initial.node, new LinkedHashMap<>()));
    }

    static Object snapshot(Object constant) {
        Packer packer = new Packer(null, false);
        return packer.whole(packer.fields(constant, new LinkedHashMap<>()));
    }

    /** Whether this lambda or comparator holds something that may change, besides the node. */
    static boolean holdsState(Object code, Initial initial) {
        Packer packer = new Packer(initial, true);
        packer.value(code);
        for (Object held : packer.seen.keySet()) {
            if (!Code.isCode(held)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isAtom(Object value) {
        return value == null || value instanceof Integer || value instanceof Boolean || value instanceof String
                || value instanceof Double real && Double.isFinite(real);
    }

    private Object whole(Object root) {
        return shared.isEmpty() ? root : Map.of("$graph", refer(root), "$shared", table);
    }

    private Object refer(Object packed) {
        if (!(packed instanceof List || packed instanceof Map)) {
            return packed;
        } else if (!shared.containsKey(packed)) {
            return copy(packed);
        } else if (shared.get(packed) == null) {
            int place = table.size();
            shared.put(packed, place);
            table.add(null);
            table.set(place, copy(packed));
        }
        return Map.of("$ref", shared.get(packed));
    }

    private Object copy(Object packed) {
        if (packed instanceof List<?> items) {
            List<Object> copy = new ArrayList<>();
            for (Object item : items) {
                copy.add(refer(item));
            }
            return copy;
        }
        Map<String, Object> copy = new TreeMap<>((Map<String, Object>) packed);
        for (Map.Entry<String, Object> field : copy.entrySet()) {
            field.setValue(refer(field.getValue()));
        }
        return copy;
    }

    private Map<String, Object> fields(Object object, Map<String, Object> packed) {
        for (Map.Entry<String, Field> entry : Fields.of(object.getClass()).entrySet()) {
            Field field = entry.getValue();
            Object value = Fields.get(field, object);
            try {
                if (!field.isSynthetic()) {
                    packed.put(entry.getKey(), field.getType() == long.class ? value : value(value));
                } else if (!(value instanceof Node)) {
                    packed.putIfAbsent("$with", new TreeMap<>());
                    ((Map<String, Object>) packed.get("$with")).put(entry.getKey(), value(value));
                }
            } catch (Misuse misuse) {
                throw misuse.in(field);
            }
        }
        return packed;
    }

    private Object value(Object value) {
        if (isAtom(value)) {
            return value;
        }
        Object known = seen.get(value);
        if (known != null) {
            shared.put(known, null);
            return known;
        }
        Object unchanging = unchanging(value);
        if (unchanging != null) {
            return unchanging;
        } else if (value instanceof Collection<?> items && Containers.isBareList(items)) {
            return items(items, known(value, new ArrayList<>()));
        }
        Map<String, Object> packed = known(value, new LinkedHashMap<>());
        Class<?> type = value.getClass();
        if (type.isArray()) {
            List<Object> items = new ArrayList<>();
            for (int place = 0; place < Array.getLength(value); place++) {
                items.add(value(Array.get(value, place)));
            }
            packed.putAll(Map.of("$items", items, "$type", type.getName()));
        } else if (Containers.isContainer(value)) {
            container(value, packed);
        } else if (type.getModule().isNamed() && type != Object.class) {
            library(value, packed);
        } else if (Code.isCode(value) && !type.isRecord()) {
            packed.putAll(Map.of("$code", fields(value, new LinkedHashMap<>()), "$type", type.getName()));
        } else {
            fields(value, packed).put("$type", type.getName());
        }
        return packed;
    }

    private <T> T known(Object value, T packed) {
        if (!Containers.isUnchanging(value)) {
            seen.put(value, packed);
        }
        return packed;
    }

    /** Whether two of these are one object does not matter, so it must not tell two states apart. Null for others. */
    private Object unchanging(Object value) {
        Class<?> type = value.getClass();
        if (value instanceof Long || value instanceof Short || value instanceof Byte) {
            return Map.of("$value", value, "$type", type.getName());
        } else if (value instanceof Double || value instanceof Float || value instanceof Character) {
            return Map.of("$value", value.toString(), "$type", type.getName());
        } else if (value instanceof Enum<?> constant) {
            return Map.of("$value", constant.name(), "$type", constant.getDeclaringClass().getName());
        } else if (value instanceof Node) {
            if (initial == null || value != initial.node) {
                throw new Misuse("a process cannot be sent, stored or kept by another: use its id");
            }
            return NODE;
        }
        String given = initial == null ? null : initial.nameOf(value);
        if (given != null) {
            return Map.of("$code", given);
        } else if (type.isHidden() || value instanceof SerializedLambda) {
            SerializedLambda lambda = Code.serialised(value);
            return Map.of("$code", Code.describe(lambda), "$with", items(Code.captured(lambda), new ArrayList<>()));
        }
        return knowsConstants ? Constants.packed(value) : null;
    }

    private List<Object> items(Iterable<?> items, List<Object> packed) {
        for (Object item : items) {
            packed.add(value(item));
        }
        return packed;
    }

    private void container(Object container, Map<String, Object> packed) {
        Class<?> type = Containers.rebuiltAs(container);
        List<Object> items = new ArrayList<>();
        if (container instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                items.add(Arrays.asList(value(entry.getKey()), value(entry.getValue())));
            }
        } else {
            items((Collection<?>) container, items);
        }
        if (Containers.isUnordered(type)) {
            items.sort(BY_VALUE);
        }
        packed.put(container instanceof Map ? "$dict" : "$items", items);
        packed.put("$type", type.getName());
        Object setting = Containers.setting(container);
        if (setting != null || !type.getModule().isNamed()) {
            packed.put("$with", Arrays.asList(value(setting), fields(container, new LinkedHashMap<>())));
        }
    }

    private void library(Object value, Map<String, Object> packed) {
        Library.Recipe recipe = Library.recipe(value);
        List<Object> parts = items(recipe.parts(), new ArrayList<>());
        if (Code.isCode(value)) {
            packed.put("$code", true);
        } else {
            packed.put("$made", recipe.text() != null ? recipe.text() : parts.size() == 1 ? parts.get(0) : parts);
        }
        packed.put("$type", recipe.type().getName());
        packed.put("$with", parts);
    }
}
