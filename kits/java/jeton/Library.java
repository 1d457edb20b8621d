package jeton;

import java.io.*;
import java.lang.invoke.SerializedLambda;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Logger;

/** Takes apart the objects of Java's own classes, whose fields are closed to reflection, and makes them again. */
final class Library {
    /** {@code text} is what people are shown in place of the parts, if anything. */
    record Recipe(Class<?> type, List<Object> parts, String text) {}

    /** Stands in a serialised object for something that is packed apart. */
    private static final class Part implements Serializable {
        private static final long serialVersionUID = 1;
        int place;
    }

    private Library() {}

    static boolean isLogging(Object value) {
        return "java.logging".equals(value.getClass().getModule().getName()) || value instanceof System.Logger;
    }

    /** A lock that one event takes may be given back by a later one. */
    static boolean mayStayHeld(Object value) {
        return value instanceof ReentrantLock;
    }

    static Recipe recipe(Object value) {
        Class<?> type = value.getClass();
        if (value instanceof AtomicInteger || value instanceof AtomicLong || value instanceof LongAdder) {
            return of(type, ((Number) value).longValue());
        } else if (value instanceof AtomicBoolean flag) {
            return of(type, flag.get());
        } else if (value instanceof AtomicReference<?> reference) {
            return of(type, reference.get());
        } else if (value instanceof Optional<?> optional) {
            return of(type, optional.orElse(null));
        } else if (value instanceof OptionalInt optional) {
            return of(type, optional.isPresent() ? optional.getAsInt() : null);
        } else if (value instanceof OptionalLong optional) {
            return of(type, optional.isPresent() ? optional.getAsLong() : null);
        } else if (value instanceof OptionalDouble optional) {
            return of(type, optional.isPresent() ? optional.getAsDouble() : null);
        } else if (value instanceof BitSet bits) {
            return of(type, bits.stream().toArray());
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return new Recipe(Map.Entry.class, Arrays.asList(entry.getKey(), entry.getValue()), null);
        } else if (value instanceof StringBuilder || value instanceof StringBuffer || value instanceof BigInteger
                || value instanceof BigDecimal) {
            return of(type, value.toString());
        } else if (value instanceof ReentrantLock lock) {
            return of(type, lock.getHoldCount());
        } else if (value instanceof PrintStream) {
            return of(PrintStream.class, null);
        } else if (value instanceof System.Logger logger) {
            return of(System.Logger.class, logger.getName());
        } else if (isLogging(value) && value instanceof Logger logger) {
            return of(Logger.class, logger.getName());
        } else if (isLogging(value) && value instanceof Handler) {
            return of(ConsoleHandler.class, null);
        }
        return serialised(value);
    }

    private static Recipe of(Class<?> type, Object part) {
        return new Recipe(type, Collections.singletonList(part), null);
    }

    static Object make(Class<?> type, List<Object> parts) throws ReflectiveOperationException {
        Object part = parts.get(0);
        return switch (type.getSimpleName()) {
            case "AtomicInteger" -> new AtomicInteger(((Long) part).intValue());
            case "AtomicLong" -> new AtomicLong((Long) part);
            case "LongAdder" -> adder((Long) part);
            case "AtomicBoolean" -> new AtomicBoolean((Boolean) part);
            case "AtomicReference" -> new AtomicReference<>(part);
            case "Optional" -> Optional.ofNullable(part);
            case "OptionalInt" -> part == null ? OptionalInt.empty() : OptionalInt.of((Integer) part);
            case "OptionalLong" -> part == null ? OptionalLong.empty() : OptionalLong.of((Long) part);
            case "OptionalDouble" -> part == null ? OptionalDouble.empty() : OptionalDouble.of((Double) part);
            case "BitSet" -> bits((int[]) part);
            case "Entry" -> new AbstractMap.SimpleEntry<>(part, parts.get(1));
            case "ReentrantLock" -> lock((Integer) part);
            case "PrintStream" -> System.out;
            case "ConsoleHandler" -> new ConsoleHandler();
            case "Logger" -> type == System.Logger.class ? System.getLogger((String) part)
                    : part == null ? Logger.getAnonymousLogger() : Logger.getLogger((String) part);
            case "Serializable" -> deserialised(parts);
            default -> type.getConstructor(String.class).newInstance(part);
        };
    }

    private static LongAdder adder(long sum) {
        LongAdder adder = new LongAdder();
        adder.add(sum);
        return adder;
    }

    private static BitSet bits(int[] places) {
        BitSet bits = new BitSet();
        for (int place : places) {
            bits.set(place);
        }
        return bits;
    }

    private static ReentrantLock lock(int holds) {
        ReentrantLock lock = new ReentrantLock();
        while (lock.getHoldCount() < holds) {
            lock.lock();
        }
        return lock;
    }

    /** The first part is the object's bytes. The others are what it holds of the user's. */
    private static Recipe serialised(Object value) {
        List<Object> parts = new ArrayList<>(List.of(""));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object held) {
                if (held.getClass().getModule().isNamed() && !(held instanceof SerializedLambda)) {
                    return held;
                }
                Part part = new Part();
                part.place = parts.size();
                parts.add(held);
                return part;
            }
        }) {
            out.writeObject(value);
        } catch (IOException error) {
            throw Misuse.cannotKeep(value);
        }
        parts.set(0, Base64.getEncoder().encodeToString(bytes.toByteArray()));
        return new Recipe(Serializable.class, parts, value.toString());
    }

    private static Object deserialised(List<Object> parts) throws ReflectiveOperationException {
        byte[] bytes = Base64.getDecoder().decode((String) parts.get(0));
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes)) {
            {
                enableResolveObject(true);
            }

            @Override
            protected Object resolveObject(Object held) {
                return held instanceof Part part ? parts.get(part.place) : held;
            }
        }) {
            return in.readObject();
        } catch (IOException error) {
            throw new ReflectiveOperationException(error);
        }
    }
}
