package jeton;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.*;

/** Turns Java values into JSON and back. A key that starts with "$" says what a value was. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class State {
    /** The node being handled, which the objects of its inner classes belong to. */
    static Node owner;

    private static final Map<Class<?>, List<Field>> FIELDS = new HashMap<>();
    private static final Set<Class<?>> REBUILT = Set.of(LinkedList.class, ArrayDeque.class, Stack.class, Vector.class,
            PriorityQueue.class, HashSet.class, LinkedHashSet.class, TreeSet.class, HashMap.class, LinkedHashMap.class,
            TreeMap.class);
    private static final Comparator<Object> BY_VALUE = new Comparator<>() {
        @Override
        public int compare(Object a, Object b) {
            String first = Json.write(a), second = Json.write(b);
            return first.length() == second.length() ? first.compareTo(second) : first.length() - second.length();
        }
    };

    private State() {}

    static Map<String, Object> packFields(Object object) throws ReflectiveOperationException {
        Map<String, Object> packed = new LinkedHashMap<>();
        for (Field field : fields(object.getClass())) {
            Object value = field.get(object);
            if (field.isSynthetic() || object == owner && value instanceof Comparator) {
                continue;
            }
            try {
                packed.put(field.getName(), field.getType() == long.class ? value : pack(value, object == owner));
            } catch (Misuse misuse) {
                throw new Misuse("in `" + field.getName() + "`, " + misuse.getMessage());
            }
        }
        return packed;
    }

    static void unpackFields(Map<String, Object> packed, Object object) throws ReflectiveOperationException {
        for (Field field : fields(object.getClass())) {
            if (packed.containsKey(field.getName())) {
                field.set(object, unpack(packed.get(field.getName()), field.get(object)));
            } else if (field.isSynthetic() && field.getType().isInstance(owner)) {
                field.set(object, owner);
            }
        }
    }

    static Object pack(Object value) {
        return pack(value, false);
    }

    /** Only a field of the node may have a comparator: its initialiser is what supplies it again. */
    private static Object pack(Object value, boolean mayHaveComparator) {
        if (value == null || value instanceof Integer || value instanceof Boolean || value instanceof String
                || value instanceof Double real && Double.isFinite(real)) {
            return value;
        }
        if (comparator(value) != null && !mayHaveComparator) {
            throw new Misuse("a collection with a comparator can only be a field of the node: make its items Comparable");
        }
        Class<?> type = value.getClass();
        if (value instanceof Long || value instanceof Short || value instanceof Byte) {
            return tagged("$value", value, type);
        } else if (value instanceof Double || value instanceof Float || value instanceof Character) {
            return tagged("$value", value.toString(), type);
        } else if (value instanceof Enum<?> constant) {
            return tagged("$value", constant.name(), constant.getDeclaringClass());
        } else if (value instanceof Collection<?> items) {
            return packCollection(items);
        } else if (value instanceof Map<?, ?> map) {
            return packMap(map);
        } else if (type.isArray()) {
            List<Object> items = new ArrayList<>();
            for (int place = 0; place < Array.getLength(value); place++) {
                items.add(pack(Array.get(value, place)));
            }
            return tagged("$items", items, type);
        }
        return packObject(value);
    }

    private static Object packCollection(Collection<?> collection) {
        List<Object> items = new ArrayList<>();
        for (Object item : collection) {
            items.add(pack(item));
        }
        Class<?> type = REBUILT.contains(collection.getClass()) ? collection.getClass()
                : collection instanceof SortedSet || collection instanceof EnumSet ? TreeSet.class
                : collection instanceof Set ? HashSet.class
                : collection instanceof Queue ? LinkedList.class : null;
        if (type == HashSet.class) {
            items.sort(BY_VALUE);
        }
        return type == null ? items : tagged("$items", items, type);
    }

    private static Object packMap(Map<?, ?> map) {
        List<Object> pairs = new ArrayList<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            pairs.add(Arrays.asList(pack(entry.getKey()), pack(entry.getValue())));
        }
        Class<?> type = REBUILT.contains(map.getClass()) ? map.getClass()
                : map instanceof SortedMap || map instanceof EnumMap ? TreeMap.class : HashMap.class;
        if (type == HashMap.class) {
            pairs.sort(BY_VALUE);
        }
        return tagged("$dict", pairs, type);
    }

    private static Object packObject(Object value) {
        Class<?> type = value.getClass();
        if (type.getModule().isNamed() || type.isHidden() || value instanceof Node) {
            throw new Misuse("a " + (type.isHidden() ? "lambda" : type.getSimpleName()) + " cannot be kept or sent: "
                    + "use numbers, texts, enums, arrays, collections, records or your own classes");
        }
        try {
            Map<String, Object> packed = packFields(value);
            packed.put("$type", type.getName());
            return packed;
        } catch (ReflectiveOperationException error) {
            throw new Misuse("a " + type.getSimpleName() + " cannot be kept: " + error);
        }
    }

    private static Map<String, Object> tagged(String tag, Object content, Class<?> type) {
        return Map.of(tag, content, "$type", type.getName());
    }

    /** {@code initial} is what the field's initialiser gave it, if anything. */
    static Object unpack(Object packed, Object initial) {
        if (packed instanceof List<?> items) {
            return fill(new ArrayList<>(), items);
        }
        if (!(packed instanceof Map tagged && tagged.get("$type") instanceof String name)) {
            return packed;
        }
        try {
            Class<?> type = Class.forName(name);
            if (tagged.get("$items") instanceof List<?> items) {
                return type.isArray() ? array(type, items) : fill((Collection) empty(type, initial), items);
            } else if (tagged.get("$dict") instanceof List<?> pairs) {
                Map map = (Map) empty(type, initial);
                for (List<?> pair : (List<List<?>>) pairs) {
                    map.put(unpack(pair.get(0), null), unpack(pair.get(1), null));
                }
                return map;
            } else if (tagged.containsKey("$value")) {
                return scalar(type, tagged.get("$value").toString());
            }
            return type.isRecord() ? record(type, tagged) : object(type, tagged);
        } catch (ReflectiveOperationException error) {
            throw new Misuse("a " + name + " cannot be restored: " + error);
        }
    }

    private static Object scalar(Class<?> type, String text) throws ReflectiveOperationException {
        if (type.isEnum()) {
            return Enum.valueOf((Class) type, text);
        }
        return type == Character.class ? text.charAt(0) : type.getMethod("valueOf", String.class).invoke(null, text);
    }

    private static Object empty(Class<?> type, Object initial) throws ReflectiveOperationException {
        Comparator<?> order = initial != null && initial.getClass() == type ? comparator(initial) : null;
        return order == null ? type.getConstructor().newInstance() : type.getConstructor(Comparator.class).newInstance(order);
    }

    static Comparator<?> comparator(Object value) {
        return value instanceof PriorityQueue<?> queue ? queue.comparator()
                : value instanceof SortedSet<?> set ? set.comparator()
                : value instanceof SortedMap<?, ?> map ? map.comparator() : null;
    }

    private static Collection fill(Collection collection, List<?> items) {
        for (Object item : items) {
            collection.add(unpack(item, null));
        }
        return collection;
    }

    private static Object array(Class<?> type, List<?> items) {
        Object array = Array.newInstance(type.getComponentType(), items.size());
        for (int place = 0; place < items.size(); place++) {
            Array.set(array, place, unpack(items.get(place), null));
        }
        return array;
    }

    private static Object record(Class<?> type, Map<String, Object> packed) throws ReflectiveOperationException {
        RecordComponent[] parts = type.getRecordComponents();
        Class<?>[] types = new Class<?>[parts.length];
        Object[] values = new Object[parts.length];
        for (int place = 0; place < parts.length; place++) {
            types[place] = parts[place].getType();
            values[place] = unpack(packed.get(parts[place].getName()), null);
        }
        Constructor<?> constructor = type.getDeclaredConstructor(types);
        constructor.setAccessible(true);
        return constructor.newInstance(values);
    }

    /** As in Java's own serialisation, no constructor of the class runs. */
    private static Object object(Class<?> type, Map<String, Object> packed) throws ReflectiveOperationException {
        Object object = sun.reflect.ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(type, Object.class.getConstructor()).newInstance();
        unpackFields(packed, object);
        return object;
    }

    static List<Field> fields(Class<?> type) {
        if (!FIELDS.containsKey(type)) {
            List<Field> kept = new ArrayList<>();
            for (Class<?> level = type; !level.getModule().isNamed(); level = level.getSuperclass()) {
                for (Field field : level.getDeclaredFields()) {
                    if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                        field.setAccessible(true);
                        kept.add(field);
                    }
                }
            }
            FIELDS.put(type, kept);
        }
        return FIELDS.get(type);
    }
}
