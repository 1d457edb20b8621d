package jeton;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.*;
import java.util.concurrent.*;

/** Makes collections and maps again, with the class and the comparator that they had. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class Containers {
    private Containers() {}

    /** A class of the user's that holds its items in its own fields is an object like any other. */
    static boolean isContainer(Object value) {
        if (!(value instanceof Collection || value instanceof Map)) {
            return false;
        }
        Class<?> base = base(value.getClass());
        return base != Object.class && !Modifier.isAbstract(base.getModifiers());
    }

    /** It is packed with no tag, and comes back as an ArrayList. */
    static boolean isBareList(Collection<?> items) {
        return items.getClass() == ArrayList.class || isContainer(items) && rebuiltAs(items) == ArrayList.class;
    }

    /** Java shares these at will, and each comes back as a container that can be changed. */
    static boolean isUnchanging(Object value) {
        String name = value.getClass().getName();
        return name.startsWith("java.util.ImmutableCollections") || name.startsWith("java.util.Collections$Empty")
                || name.startsWith("java.util.Optional");
    }

    static boolean isUnordered(Class<?> type) {
        Class<?> base = base(type);
        return base == HashSet.class || base == HashMap.class || base == ConcurrentHashMap.class;
    }

    /** A view, a wrapper or an immutable one comes back as the nearest public class. */
    static Class<?> rebuiltAs(Object container) {
        Class<?> type = container.getClass();
        if (container instanceof EnumSet) {
            return EnumSet.class;
        } else if (!type.getModule().isNamed() || type.getName().indexOf('$') < 0) {
            return type;
        } else if (container instanceof Map) {
            return container instanceof SortedMap ? TreeMap.class
                    : isLinked(container) ? LinkedHashMap.class : HashMap.class;
        } else if (container instanceof Set) {
            return container instanceof SortedSet ? TreeSet.class
                    : isLinked(container) ? LinkedHashSet.class : HashSet.class;
        }
        return container instanceof Queue ? LinkedList.class : ArrayList.class;
    }

    /** Whether a wrapper stands for a set or a map that remembers its order. */
    private static boolean isLinked(Object container) {
        Set<?> keys = container instanceof Map<?, ?> map ? map.keySet() : (Set<?>) container;
        return !isUnchanging(container) && keys.spliterator().hasCharacteristics(Spliterator.ORDERED);
    }

    /** What its constructor was given: a comparator, a capacity or the name of an enum. Otherwise null. */
    static Object setting(Object container) {
        if (container instanceof EnumSet set) {
            EnumSet<?> some = set.isEmpty() ? EnumSet.complementOf(set) : set;
            return some.isEmpty() ? enumOf(set) : some.iterator().next().getDeclaringClass().getName();
        } else if (container instanceof EnumMap<?, ?> map) {
            return map.isEmpty() ? enumOf(map.clone()) : map.keySet().iterator().next().getDeclaringClass().getName();
        } else if (container instanceof BlockingQueue<?> queue && queue.remainingCapacity() < Integer.MAX_VALUE) {
            return queue.remainingCapacity() + queue.size();
        }
        return comparator(container);
    }

    static Comparator<?> comparator(Object value) {
        return value instanceof PriorityQueue<?> queue ? queue.comparator()
                : value instanceof SortedSet<?> set ? set.comparator()
                : value instanceof SortedMap<?, ?> map ? map.comparator()
                : value instanceof PriorityBlockingQueue<?> blocking ? blocking.comparator() : null;
    }

    /** An empty EnumMap tells its enum only as it is serialised. */
    private static String enumOf(Object empty) {
        List<String> enums = new ArrayList<>();
        try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            @Override
            protected void annotateClass(Class<?> type) {
                if (type.isEnum()) {
                    enums.add(type.getName());
                }
            }
        }) {
            out.writeObject(empty);
            return enums.get(0);
        } catch (IOException error) {
            throw Misuse.cannotKeep(empty);
        }
    }

    static Object empty(Class<?> type, Object setting) throws ReflectiveOperationException {
        Class<?> base = base(type);
        if (base == EnumSet.class) {
            return EnumSet.noneOf((Class) Fields.classCalled((String) setting));
        } else if (setting == null) {
            return make(type, base.getConstructor());
        } else if (setting instanceof String name) {
            return make(type, base.getConstructor(Class.class), Fields.classCalled(name));
        } else if (setting instanceof Integer) {
            return make(type, base.getConstructor(int.class), setting);
        } else if (base == PriorityBlockingQueue.class) {
            return make(type, base.getConstructor(int.class, Comparator.class), 1, setting);
        }
        return make(type, base.getConstructor(Comparator.class), setting);
    }

    private static Object make(Class<?> type, Constructor<?> inherited, Object... arguments)
            throws ReflectiveOperationException {
        Constructor<?> own = type == inherited.getDeclaringClass() ? inherited : Fields.blank(type, inherited);
        return own.newInstance(arguments);
    }

    /** The items of a map are pairs. */
    static void fill(Object container, List<Object> items) {
        for (Object item : items) {
            if (container instanceof Map map) {
                map.put(((List<?>) item).get(0), ((List<?>) item).get(1));
            } else {
                ((Collection) container).add(item);
            }
        }
    }

    /** The class of Java's own that it is or extends. */
    private static Class<?> base(Class<?> type) {
        return type.getModule().isNamed() ? type : base(type.getSuperclass());
    }
}
