package jeton;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.*;

/** Turns what {@link Packer} wrote back into Java values. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class Unpacker {
    /** The node being handled, which the objects of its inner classes belong to. */
    static Node owner;

    private final Initial initial;
    private List<Object> shared = List.of();
    /** An object is known by its packed form before it is filled, so that a cycle finds it. */
    private final Map<Object, Object> made = new IdentityHashMap<>(4);
    /** Sorted containers are filled last, because a comparator may read any field. */
    private final List<Map.Entry<Object, List<Object>>> unfilled = new ArrayList<>();

    private Unpacker(Initial initial) {
        this.initial = initial;
    }

    static Object unpack(Object packed) {
        if (!(packed instanceof List || packed instanceof Map)) {
            return packed;
        }
        Unpacker unpacker = new Unpacker(null);
        Object value = unpacker.value(unpacker.root(packed));
        unpacker.fillSorted(0);
        return value;
    }

    /** Gives a node these fields. For a constant, {@code initial} is null. */
    static void restore(Object object, Object packed, Initial initial) {
        Unpacker unpacker = new Unpacker(initial);
        unpacker.fields(object, (Map<String, Object>) unpacker.root(packed));
        unpacker.fillSorted(0);
    }

    private Object root(Object packed) {
        if (packed instanceof Map graph && graph.containsKey("$graph")) {
            shared = (List<Object>) graph.get("$shared");
            return graph.get("$graph");
        }
        return packed;
    }

    private void fields(Object object, Map<String, Object> packed) {
        Map<String, Field> fields = Fields.of(object.getClass());
        Map<String, Object> captured = packed.get("$with") instanceof Map with ? with : Map.of();
        // Numbers and texts come first: a set further on may need them to hash this object.
        for (boolean wantsAtoms : new boolean[] {true, false}) {
            for (Map.Entry<String, Field> entry : fields.entrySet()) {
                Field field = entry.getValue();
                Map<String, Object> source = field.isSynthetic() ? captured : packed;
                Object value = source.get(entry.getKey());
                if (wantsAtoms == (value instanceof List || value instanceof Map)) {
                    continue;
                } else if (source.containsKey(entry.getKey())) {
                    Fields.set(field, object, value(value));
                } else if (field.isSynthetic() && field.getType().isInstance(owner)) {
                    Fields.set(field, object, owner);
                }
            }
        }
    }

    private Object value(Object packed) {
        if (!(packed instanceof List || packed instanceof Map)) {
            return packed;
        } else if (!shared.isEmpty() && made.containsKey(packed)) {
            return made.get(packed);
        } else if (packed instanceof List<?> items) {
            return items(items, known(packed, new ArrayList<>()));
        }
        Map<String, Object> tagged = (Map<String, Object>) packed;
        try {
            if (tagged.get("$type") instanceof String name) {
                return typed(Fields.classCalled(name), tagged);
            } else if (tagged.get("$ref") instanceof Integer place) {
                return value(shared.get(place));
            } else if (tagged.containsKey("$constant")) {
                return Constants.called((String) tagged.get("$with"));
            } else if (!(tagged.get("$code") instanceof String code)) {
                return packed;
            } else if (tagged.get("$with") instanceof List<?> captured) {
                return Code.lambda(code, items(captured, new ArrayList<>()));
            } else {
                return tagged.equals(Packer.NODE) ? owner : initial.called(code);
            }
        } catch (ReflectiveOperationException error) {
            throw new Misuse("a " + tagged.getOrDefault("$type", "lambda") + " cannot be restored: " + error);
        }
    }

    private Object typed(Class<?> type, Map<String, Object> tagged) throws ReflectiveOperationException {
        if (tagged.containsKey("$value")) {
            return scalar(type, tagged.get("$value").toString());
        } else if (type.isArray()) {
            return array(type, tagged);
        } else if (tagged.containsKey("$items") || tagged.containsKey("$dict")) {
            return container(type, tagged);
        } else if (tagged.get("$with") instanceof List<?> parts) {
            return known(tagged, Library.make(type, items(parts, new ArrayList<>())));
        } else if (type.isRecord()) {
            return record(type, tagged);
        }
        Object object = known(tagged, Fields.blank(type, Object.class.getConstructor()).newInstance());
        fields(object, (Map<String, Object>) tagged.getOrDefault("$code", tagged));
        return object;
    }

    /** A cycle through a record makes it twice, and the first one stands. */
    private <T> T known(Object packed, T value) {
        Object earlier = shared.isEmpty() ? null : made.putIfAbsent(packed, value);
        return earlier == null ? value : (T) earlier;
    }

    private List<Object> items(List<?> packed, List<Object> items) {
        for (Object item : packed) {
            items.add(value(item));
        }
        return items;
    }

    private static Object scalar(Class<?> type, String text) throws ReflectiveOperationException {
        if (type.isEnum()) {
            return Enum.valueOf((Class) type, text);
        }
        return type == Character.class ? text.charAt(0) : type.getMethod("valueOf", String.class).invoke(null, text);
    }

    private Object array(Class<?> type, Map<String, Object> tagged) {
        List<?> items = (List<?>) tagged.get("$items");
        Object array = known(tagged, Array.newInstance(type.getComponentType(), items.size()));
        for (int place = 0; place < items.size(); place++) {
            Array.set(array, place, value(items.get(place)));
        }
        return array;
    }

    private Object container(Class<?> type, Map<String, Object> tagged) throws ReflectiveOperationException {
        List<Object> with = (List<Object>) tagged.get("$with");
        Object setting = with == null ? null : value(with.get(0));
        Object empty = Containers.empty(type, setting), container = known(tagged, empty);
        if (container != empty) {
            return container;
        } else if (with != null) {
            fields(container, (Map<String, Object>) with.get(1));
        }
        List<Object> items = items((List<?>) tagged.getOrDefault("$dict", tagged.get("$items")), new ArrayList<>());
        if (setting instanceof Comparator || container instanceof PriorityQueue) {
            unfilled.add(Map.entry(container, items));
        } else {
            Containers.fill(container, items);
        }
        return container;
    }

    private void fillSorted(int from) {
        while (unfilled.size() > from) {
            Map.Entry<Object, List<Object>> next = unfilled.remove(from);
            Containers.fill(next.getKey(), next.getValue());
        }
    }

    private Object record(Class<?> type, Map<String, Object> packed) throws ReflectiveOperationException {
        RecordComponent[] parts = type.getRecordComponents();
        Class<?>[] types = new Class<?>[parts.length];
        Object[] values = new Object[parts.length];
        int waiting = unfilled.size();
        for (int place = 0; place < parts.length; place++) {
            types[place] = parts[place].getType();
            values[place] = value(packed.get(parts[place].getName()));
        }
        // Its constructor may copy them.
        fillSorted(waiting);
        Constructor<?> constructor = type.getDeclaredConstructor(types);
        constructor.setAccessible(true);
        return known(packed, constructor.newInstance(values));
    }
}
