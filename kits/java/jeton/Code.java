package jeton;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.locks.*;

/** Keeps lambdas and method references. The user's are all compiled to be serialisable. */
final class Code {
    private static final Map<Class<?>, MethodHandle> WRITERS = new HashMap<>();
    private static MethodHandle reader;

    private Code() {}

    /** It is no part of what a process knows, so it is not shown. */
    static boolean isCode(Object value) {
        return value.getClass().isHidden() || value.getClass() == Object.class
                || value instanceof Comparator && !hasOwnFields(value)
                || value instanceof Lock || value instanceof ReadWriteLock || value instanceof Condition
                || value instanceof PrintStream || value instanceof PrintWriter || value instanceof DateTimeFormatter
                || Library.isLogging(value);
    }

    private static boolean hasOwnFields(Object value) {
        for (Field field : Fields.of(value.getClass()).values()) {
            if (!field.isSynthetic()) {
                return true;
            }
        }
        return false;
    }

    static SerializedLambda serialised(Object value) {
        if (value instanceof SerializedLambda lambda) {
            return lambda;
        }
        if (!WRITERS.containsKey(value.getClass())) {
            WRITERS.put(value.getClass(), Fields.FACTORY.writeReplaceForSerialization(value.getClass()));
        }
        MethodHandle writer = WRITERS.get(value.getClass());
        if (writer == null) {
            throw new Misuse("a function that Java's library made cannot be kept or sent: write it as a lambda");
        }
        return (SerializedLambda) call(writer, value);
    }

    static String describe(SerializedLambda lambda) {
        return String.join(" ", lambda.getCapturingClass(), lambda.getFunctionalInterfaceClass(),
                lambda.getFunctionalInterfaceMethodName(), lambda.getFunctionalInterfaceMethodSignature(),
                String.valueOf(lambda.getImplMethodKind()), lambda.getImplClass(), lambda.getImplMethodName(),
                lambda.getImplMethodSignature(), lambda.getInstantiatedMethodType());
    }

    static List<Object> captured(SerializedLambda lambda) {
        List<Object> captured = new ArrayList<>();
        for (int place = 0; place < lambda.getCapturedArgCount(); place++) {
            captured.add(lambda.getCapturedArg(place));
        }
        return captured;
    }

    static Object lambda(String description, List<Object> captured) throws ClassNotFoundException {
        String[] parts = description.split(" ");
        if (reader == null) {
            reader = Fields.FACTORY.readResolveForSerialization(SerializedLambda.class);
        }
        Class<?> capturing = Fields.classCalled(parts[0].replace('/', '.'));
        return call(reader, new SerializedLambda(capturing, parts[1], parts[2], parts[3],
                Integer.parseInt(parts[4]), parts[5], parts[6], parts[7], parts[8], captured.toArray()));
    }

    private static Object call(MethodHandle method, Object receiver) {
        try {
            return method.invoke(receiver);
        } catch (Error error) {
            throw error;
        } catch (Throwable thrown) {
            throw new Misuse("a method reference cannot be kept: write it as a lambda");
        }
    }
}
