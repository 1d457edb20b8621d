package jeton;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.*;
import sun.reflect.ReflectionFactory;

/** Reflection on the user's classes. */
final class Fields {
    static final ReflectionFactory FACTORY = ReflectionFactory.getReflectionFactory();

    private static final Map<Class<?>, Map<String, Field>> KEPT = new HashMap<>();
    private static final Map<String, Class<?>> CLASSES = new HashMap<>();
    private static final Map<List<Object>, Constructor<?>> BLANKS = new HashMap<>();

    private Fields() {}

    /** Those that are kept, by name. One that a subclass hides is called "super.name". */
    static Map<String, Field> of(Class<?> type) {
        Map<String, Field> kept = KEPT.get(type);
        if (kept == null) {
            KEPT.put(type, kept = new LinkedHashMap<>());
            for (Class<?> level = type; !level.getModule().isNamed(); level = level.getSuperclass()) {
                for (Field field : level.getDeclaredFields()) {
                    if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                        field.setAccessible(true);
                        String name = field.getName();
                        while (kept.putIfAbsent(name, field) != null) {
                            name = "super." + name;
                        }
                    }
                }
            }
        }
        return kept;
    }

    static Object get(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        }
    }

    static void set(Field field, Object object, Object value) {
        try {
            field.set(object, value);
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        } catch (IllegalArgumentException mismatch) {
            throw new Misuse("a " + field.getType().getSimpleName() + " cannot be kept: use a plainer type").in(field);
        }
    }

    static Class<?> classCalled(String name) throws ClassNotFoundException {
        if (!CLASSES.containsKey(name)) {
            CLASSES.put(name, Class.forName(name));
        }
        return CLASSES.get(name);
    }

    /** As in Java's own serialisation, it runs only {@code inherited}, and no constructor of the user's. */
    static Constructor<?> blank(Class<?> type, Constructor<?> inherited) {
        List<Object> key = List.of(type, inherited);
        if (!BLANKS.containsKey(key)) {
            BLANKS.put(key, FACTORY.newConstructorForSerialization(type, inherited));
        }
        return BLANKS.get(key);
    }
}
