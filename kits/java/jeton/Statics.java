package jeton;

import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.*;

/** Names a static field that carries something from one event to the next. One that is only printed does no harm. */
@SuppressWarnings({"unchecked", "rawtypes"})
final class Statics {
    private static final PrintStream SILENCE = new PrintStream(OutputStream.nullOutputStream());

    /** The packed first value of each field that can change and be put back. */
    private final Map<Field, Object> first = new LinkedHashMap<>();

    Statics(Class<?> node) throws IllegalAccessException {
        for (Class<?> level = node; level != Node.class; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    Object value = field.get(null);
                    if (!Modifier.isFinal(field.getModifiers()) || value instanceof Collection || value instanceof Map) {
                        first.put(field, null);
                    }
                }
            }
        }
        first.putAll(packed());
    }

    /** A field that cannot be packed is watched no more. */
    private Map<Field, Object> packed() throws IllegalAccessException {
        Map<Field, Object> values = new LinkedHashMap<>();
        for (Field field : new ArrayList<>(first.keySet())) {
            try {
                values.put(field, Packer.pack(field.get(null)));
            } catch (Misuse | StackOverflowError unpackable) {
                first.remove(field);
            }
        }
        return values;
    }

    /** Those that no longer have their first values. */
    Set<Field> changed() throws IllegalAccessException {
        Set<Field> changed = new LinkedHashSet<>();
        for (Map.Entry<Field, Object> now : packed().entrySet()) {
            if (!Objects.equals(now.getValue(), first.get(now.getKey()))) {
                changed.add(now.getKey());
            }
        }
        return changed;
    }

    /** Handles the request again with these fields as they first were, and expects the same reply. */
    void confirm(Set<Field> changed, Map<String, Object> reply, Constructor<?> constructor, String request)
            throws ReflectiveOperationException {
        changed.addAll(changed());
        PrintStream log = System.err;
        print(SILENCE);
        boolean isAlike;
        try {
            reset(changed);
            isAlike = effects(Launch.handle(constructor, request)).equals(effects(reply));
        } catch (RuntimeException thrown) {
            isAlike = false;
        }
        print(log);
        if (!isAlike) {
            StringJoiner names = new StringJoiner("` or `", "`", "`");
            for (Field field : changed) {
                names.add(field.getName());
            }
            throw new Misuse("the handler is not pure: it depends on the static field " + names
                    + ", which all processes share: remove `static`");
        }
    }

    private static void print(PrintStream stream) {
        System.setOut(stream);
        System.setErr(stream);
    }

    private static Map<String, Object> effects(Map<String, Object> reply) {
        Map<String, Object> effects = new HashMap<>(reply);
        effects.remove("note");
        effects.remove("lines");
        return effects;
    }

    private void reset(Set<Field> fields) throws IllegalAccessException {
        for (Field field : fields) {
            Object held = field.get(null), value = Unpacker.unpack(first.get(field));
            if (!Modifier.isFinal(field.getModifiers())) {
                field.set(null, value);
            } else if (held instanceof Map map) {
                map.clear();
                map.putAll((Map) value);
            } else if (held instanceof Collection items) {
                items.clear();
                items.addAll((Collection) value);
            }
        }
    }
}
