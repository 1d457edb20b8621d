package jeton;

import java.lang.reflect.Field;

/** The kit was used in a way that cannot work. Its message says how. */
final class Misuse extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The innermost field at fault, or null. */
    final transient Field field;

    Misuse(String message) {
        this(message, null);
    }

    private Misuse(String message, Field field) {
        super(message);
        this.field = field;
    }

    static Misuse cannotKeep(Object value) {
        String type = value instanceof java.util.Iterator ? "an iterator"
                : value instanceof java.util.stream.BaseStream ? "a stream" : "a " + value.getClass().getSimpleName();
        return new Misuse(type + " cannot be kept or sent: "
                + "use numbers, texts, enums, arrays, collections, records or your own classes");
    }

    Misuse in(Field outer) {
        return new Misuse("in `" + outer.getName() + "`, " + getMessage(), field == null ? outer : field);
    }
}
