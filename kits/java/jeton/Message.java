package jeton;

import java.util.Map;

/** A message that has arrived. */
public final class Message {
    private final String kind;
    private final Map<String, Object> fields;

    Message(String kind, Map<String, Object> fields) {
        this.kind = kind;
        this.fields = fields;
    }

    public String kind() {
        return kind;
    }

    /** A kind that was sent as a constant of an enum, as in {@code switch (message.kind(Kind.class))}. */
    public <E extends Enum<E>> E kind(Class<E> kinds) {
        return Enum.valueOf(kinds, kind);
    }

    /** A field, as in {@code List<Integer> path = message.get("path")}. */
    @SuppressWarnings("unchecked")
    public <T> T get(String name) {
        if (!fields.containsKey(name)) {
            throw new Misuse("this " + kind + " message has no field \"" + name + "\"");
        }
        return (T) Unpacker.unpack(fields.get(name));
    }

    public int getInt(String name) {
        return Math.toIntExact(getLong(name));
    }

    public long getLong(String name) {
        return this.<Number>get(name).longValue();
    }

    public double getDouble(String name) {
        return this.<Number>get(name).doubleValue();
    }

    @Override
    public String toString() {
        return kind + " " + fields;
    }
}
