package jeton;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Serves the user's {@link Node}, or else calls their main method, and reports what goes wrong. */
@SuppressWarnings("unchecked")
final class Launch {
    private static final PrintStream REPLIES = System.out;
    /** Built in advance: there may be no room to build it when it is needed. */
    private static final byte[] OUT_OF_MEMORY = "{\"error\":\"out of memory\"}\n".getBytes(StandardCharsets.UTF_8);

    private Launch() {}

    /** Takes the folder of the compiled classes, and the name of their source file. */
    public static void main(String[] arguments) {
        try {
            List<Class<?>> classes = new ArrayList<>();
            collect(new File(arguments[0]), "", classes);
            run(classes);
        } catch (Throwable thrown) {
            Throwable error = thrown;
            while (error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError) {
                error = error.getCause();
            }
            if (error instanceof OutOfMemoryError) {
                REPLIES.write(OUT_OF_MEMORY, 0, OUT_OF_MEMORY.length);
            } else {
                reply(Map.of("error", describe(error, arguments[1])));
            }
            REPLIES.flush();
        }
    }

    static void reply(Map<String, Object> reply) {
        System.err.flush();
        byte[] line = (Json.write(reply) + "\n").getBytes(StandardCharsets.UTF_8);
        REPLIES.write(line, 0, line.length);
        REPLIES.flush();
    }

    private static void collect(File folder, String prefix, List<Class<?>> classes) throws ClassNotFoundException {
        File[] files = folder.listFiles();
        Arrays.sort(files);
        for (File file : files) {
            if (file.isDirectory()) {
                collect(file, prefix + file.getName() + ".", classes);
            } else {
                String name = prefix + file.getName().substring(0, file.getName().length() - ".class".length());
                classes.add(Class.forName(name, false, Launch.class.getClassLoader()));
            }
        }
    }

    private static void run(List<Class<?>> classes) throws Exception {
        List<Class<?>> nodes = new ArrayList<>();
        for (Class<?> type : classes) {
            if (Node.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
                nodes.add(type);
            }
        }
        for (Class<?> type : classes) {
            nodes.remove(type.getSuperclass());
        }
        if (nodes.size() > 1) {
            throw new Misuse("more than one class extends jeton.Node: keep one");
        } else if (nodes.size() == 1) {
            serve(nodes.get(0).getDeclaredConstructor());
        } else {
            mainMethod(classes).invoke(null, (Object) new String[0]);
        }
    }

    private static Method mainMethod(List<Class<?>> classes) {
        for (Class<?> type : classes) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals("main") && Modifier.isStatic(method.getModifiers())) {
                    method.setAccessible(true);
                    return method;
                }
            }
        }
        throw new Misuse("no class extends jeton.Node, and none has a main method");
    }

    private static void serve(Constructor<?> constructor) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.setIn(InputStream.nullInputStream());
        System.setErr(new PrintStream(System.err, true, StandardCharsets.UTF_8));
        System.setOut(System.err);
        constructor.setAccessible(true);
        Statics statics = new Statics(constructor.getDeclaringClass());
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            Set<Field> changed = statics.changed();
            Map<String, Object> reply = handle(constructor, line);
            if (!changed.isEmpty()) {
                statics.confirm(changed, reply, constructor, line);
            }
            reply(reply);
        }
    }

    static Map<String, Object> handle(Constructor<?> constructor, String request) throws ReflectiveOperationException {
        Node.request = (Map<String, Object>) Json.read(request);
        Node.reply = new LinkedHashMap<>();
        Node node = State.owner = (Node) constructor.newInstance();
        List<Field> unordered = withoutComparator(node);
        if (Node.request.get("state") instanceof Map<?, ?> state) {
            // What the constructor does, it does only at start-up.
            Node.reply.clear();
            State.unpackFields((Map<String, Object>) state, node);
        }
        dispatch(node);
        unordered.removeAll(withoutComparator(node));
        if (!unordered.isEmpty()) {
            throw new Misuse("give `" + unordered.get(0).getName() + "` its comparator where it is declared");
        }
        Node.reply.put("state", State.packFields(node));
        return Node.reply;
    }

    private static List<Field> withoutComparator(Node node) throws IllegalAccessException {
        List<Field> fields = new ArrayList<>();
        for (Field field : State.fields(node.getClass())) {
            if (State.comparator(field.get(node)) == null) {
                fields.add(field);
            }
        }
        return fields;
    }

    private static void dispatch(Node node) {
        switch (node.<String>event("type")) {
            case "init" -> node.onInit();
            case "recover" -> node.onRecover();
            case "request" -> node.onRequest();
            case "release" -> node.onRelease();
            case "elect" -> node.onElect();
            case "start" -> node.onStart();
            case "broadcast" -> node.onBroadcast(node.event("value"));
            case "message" -> node.onMessage(node.<Integer>event("from"), new Message(node.event("kind"), node.event("body")));
            case "timeout" -> node.onTimeout(node.event("timer"));
            case "round" -> node.onRound(node.<Integer>event("round"));
            default -> throw new Misuse("this kit does not know the event " + node.event("type"));
        }
    }

    /** The error, with the last line of the user's own code that led to it. */
    private static String describe(Throwable error, String file) {
        String what = error instanceof Misuse ? error.getMessage()
                : error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage());
        if (error instanceof ClassCastException) {
            what = what.replaceAll(" \\(.* loader .*\\)|class |java\\.lang\\.", "");
        }
        for (StackTraceElement frame : error.getStackTrace()) {
            if (frame.getModuleName() == null && frame.getLineNumber() > 0 && !frame.getClassName().startsWith("jeton.")) {
                return file + ", line " + frame.getLineNumber() + ": " + what;
            }
        }
        return file + ": " + what;
    }
}
