package jeton;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.*;

/** The user's objects in static final fields, which are kept by name so that {@code mine == NONE} stays true. */
final class Constants {
    private record Constant(String name, Object value, Object first) {
        boolean isAsAtFirst() {
            return value.getClass().isRecord() || Packer.snapshot(value).equals(first);
        }
    }

    private static final List<Constant> ALL = new ArrayList<>();
    /** Those that a process has held in this event, and so may have changed. */
    private static final List<Constant> HELD = new ArrayList<>();

    private Constants() {}

    static void note(List<Class<?>> classes) {
        for (Class<?> type : classes) {
            for (Field field : type.getDeclaredFields()) {
                boolean isFixed = Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers());
                boolean mayBeOwn = field.getType() == Object.class || classes.contains(field.getType());
                if (isFixed && mayBeOwn && !field.getType().isEnum()) {
                    field.setAccessible(true);
                    note(type.getName() + "." + field.getName(), Fields.get(field, null));
                }
            }
        }
    }

    private static void note(String name, Object value) {
        if (value == null || value.getClass().isHidden() || Containers.isContainer(value)
                || value.getClass().getModule().isNamed() && value.getClass() != Object.class) {
            return;
        }
        try {
            ALL.add(new Constant(name, value, Packer.snapshot(value)));
        } catch (Misuse unpackable) {
            // It is reported if a process keeps it.
        }
    }

    /** Null unless it is a constant that still has its first fields. */
    static Object packed(Object value) {
        for (Constant constant : ALL) {
            if (constant.value() != value) {
                continue;
            } else if (constant.isAsAtFirst()) {
                return Map.of("$constant", constant.first(), "$with", constant.name());
            }
            HELD.add(constant);
        }
        return null;
    }

    static Object called(String name) {
        for (Constant constant : ALL) {
            if (constant.name().equals(name)) {
                HELD.add(constant);
                return constant.value();
            }
        }
        return null;
    }

    /** One that a process changed has become that process's own copy. */
    static void reset() {
        for (Constant constant : HELD) {
            if (!constant.isAsAtFirst()) {
                Unpacker.restore(constant.value(), constant.first(), null);
            }
        }
        HELD.clear();
    }
}
