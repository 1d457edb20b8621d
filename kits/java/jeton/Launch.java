package jeton;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Serves the user's {@link Node}, or else calls their main method, and reports what goes wrong. */
@SuppressWarnings("unchecked")
final class Launch {
    /** The file, beside the classes, that says where each field is declared. */
    static final String PLACES = "places";

    private static final PrintStream REPLIES = System.out;
    /** Built in advance: there may be no room to build it when it is needed. */
    private static final byte[] OUT_OF_MEMORY = "{\"error\":\"out of memory\"}\n".getBytes(StandardCharsets.UTF_8);

    private Launch() {}

    /** Takes the folder of the compiled classes, and the name of the main source file. */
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
                reply(Map.of("error", describe(error, arguments[0], arguments[1])));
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
            } else if (file.getName().endsWith(".class")) {
                String name = prefix + file.getName().substring(0, file.getName().length() - ".class".length());
                classes.add(Class.forName(name, false, Launch.class.getClassLoader()));
            }
        }
    }

    private static void run(List<Class<?>> classes) throws Exception {
        List<Class<?>> nodes = candidates(classes);
        if (nodes.size() > 1) {
            throw new Misuse("more than one class extends jeton.Node: keep one");
        } else if (nodes.size() == 1) {
            serve(nodes.get(0).getDeclaredConstructor(), classes);
        } else {
            mainMethod(classes).invoke(null, (Object) new String[0]);
        }
    }

    /** The nodes that no other extends. One with no handler gives way, and then one with no field. */
    private static List<Class<?>> candidates(List<Class<?>> classes) {
        List<Class<?>> nodes = new ArrayList<>(), handling = new ArrayList<>(), remembering = new ArrayList<>();
        for (Class<?> type : classes) {
            if (Node.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
                nodes.add(type);
            }
        }
        for (Class<?> node : List.copyOf(nodes)) {
            for (Class<?> level = node.getSuperclass(); level != Node.class; level = level.getSuperclass()) {
                nodes.remove(level);
            }
        }
        for (Class<?> node : nodes) {
            if (hasHandler(node)) {
                handling.add(node);
                if (!Fields.of(node).isEmpty()) {
                    remembering.add(node);
                }
            }
        }
        return !remembering.isEmpty() ? remembering : !handling.isEmpty() ? handling : nodes;
    }

    private static boolean hasHandler(Class<?> type) {
        for (Class<?> level = type; level != Node.class; level = level.getSuperclass()) {
            for (Method method : level.getDeclaredMethods()) {
                if (method.getName().startsWith("on")) {
                    return true;
                }
            }
        }
        return false;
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

    private static void serve(Constructor<?> constructor, List<Class<?>> classes) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.setIn(InputStream.nullInputStream());
        System.setErr(new PrintStream(System.err, true, StandardCharsets.UTF_8));
        System.setOut(System.err);
        constructor.setAccessible(true);
        Constants.note(classes);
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
        Constants.reset();
        Node.choices = null;
        Node node = Unpacker.owner = (Node) constructor.newInstance();
        Initial initial = new Initial(node);
        if (Node.request.get("state") instanceof Map<?, ?> state) {
            // What the constructor does, it does only at start-up.
            Node.reply.clear();
            Unpacker.restore(node, state, initial);
        }
        Node.choices = ((List<Integer>) Node.request.getOrDefault("choices", List.of())).iterator();
        try {
            Dispatch.event(node);
            Node.reply.put("state", Packer.state(initial));
            node.onShow();
        } catch (Dispatch.NoChoiceYet stop) {
            // The reply now asks for the choice, even if the handler has caught this.
        }
        if (Node.reply.containsKey("choose")) {
            Node.reply.keySet().retainAll(Set.of("choose"));
        }
        Map<String, Object> about = node.event("type").equals("init") ? Dispatch.about(node.getClass()) : Map.of();
        if (!about.isEmpty()) {
            Node.reply.put("about", about);
            Node.part("lines").put("about", "@About of " + node.getClass().getSimpleName());
        }
        return Node.reply;
    }

    /** The last line of the user's own code that led here, or null. */
    static String placeOf(Throwable error) {
        for (StackTraceElement frame : error.getStackTrace()) {
            if (frame.getModuleName() == null && frame.getLineNumber() > 0 && !frame.getClassName().startsWith("jeton.")) {
                return frame.getFileName() + ", line " + frame.getLineNumber();
            }
        }
        return null;
    }

    /** The error, with the last line of the user's own code that led to it, or else that of the field at fault. */
    private static String describe(Throwable error, String folder, String file) {
        String what = error instanceof Misuse ? error.getMessage()
                : error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage());
        if (error instanceof ClassCastException) {
            what = what.replaceAll(" \\(.* loader .*\\)|class |java\\.lang\\.", "");
        }
        String line = placeOf(error);
        if (line != null) {
            return line + ": " + what;
        }
        Field field = error instanceof Misuse misuse ? misuse.field : null;
        return (field == null ? file : placeOf(field, folder, file)) + ": " + what;
    }

    private static String placeOf(Field field, String folder, String otherwise) {
        String key = field.getDeclaringClass().getSimpleName() + "." + field.getName() + " ";
        try {
            for (String line : Files.readAllLines(Path.of(folder, PLACES))) {
                if (line.startsWith(key)) {
                    return line.substring(key.length());
                }
            }
            return otherwise;
        } catch (IOException unreadable) {
            return otherwise;
        }
    }
}
