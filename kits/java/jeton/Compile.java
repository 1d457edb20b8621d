package jeton;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles one program for each request, whatever its files are called, and gives any error as its state. */
final class Compile {
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final int MOST_CHARS = 2000;

    private static final class Source extends SimpleJavaFileObject {
        final String text;

        Source(Path copy, String name) throws IOException, URISyntaxException {
            super(new URI("string", null, "/" + copy.getFileName() + "/" + name, null), Kind.SOURCE);
            this.text = decoded(Files.readAllBytes(copy));
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return !simpleName.endsWith("-info");
        }
    }

    private Compile() {}

    public static void main(String[] arguments) throws IOException, URISyntaxException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String error = compile((Map<?, ?>) Json.read(line));
            Launch.reply(Map.of("state", error == null ? true : String.format("%." + MOST_CHARS + "s", error)));
        }
    }

    /** A request has the kit's classes, the folder to write in, and a copy and a name for each source, main one first. */
    private static String compile(Map<?, ?> request) throws IOException, URISyntaxException {
        List<Source> sources = new ArrayList<>();
        for (Object source : (List<?>) request.get("sources")) {
            Map<?, ?> file = (Map<?, ?>) source;
            sources.add(new Source(Path.of((String) file.get("copy")), (String) file.get("name")));
        }
        String kit = (String) request.get("kit"), folder = (String) request.get("classes");
        // A file that is whole by itself is not disturbed by a neighbour that declares, say, a Message.
        String error = compile(sources.subList(0, 1), kit, folder);
        return error != null && sources.size() > 1 ? compile(sources, kit, folder) : error;
    }

    /** Older editors on Windows save accents in Latin-1. */
    private static String decoded(byte[] bytes) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException notUnicode) {
            return new String(bytes, StandardCharsets.ISO_8859_1);
        }
    }

    /** Returns the first error, or null. */
    private static String compile(List<Source> sources, String kit, String folder) throws IOException {
        List<String> options =
                List.of("-g", "-proc:none", "-XDstringConcat=inline", "-XDforceSerializable", "-cp", kit, "-d", folder);
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        JavacTask task =
                (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, found, options, null, sources);
        List<String> places = new ArrayList<>();
        for (CompilationUnitTree unit : task.parse()) {
            notePlaces(unit, Trees.instance(task), places);
        }
        if (firstError(found) == null) {
            task.analyze();
        }
        if (firstError(found) == null) {
            task.generate();
            Files.write(Path.of(folder, Launch.PLACES), places);
        }
        return firstError(found);
    }

    /** Adds lines such as "Mine.queue Mine.java, line 7": a class file does not say where a field is declared. */
    private static void notePlaces(CompilationUnitTree unit, Trees trees, List<String> places) {
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitClass(ClassTree type, Void nothing) {
                for (Tree member : type.getMembers()) {
                    if (member instanceof VariableTree field) {
                        long start = trees.getSourcePositions().getStartPosition(unit, field);
                        String place = place(unit.getSourceFile(), unit.getLineMap().getLineNumber(start));
                        places.add(type.getSimpleName() + "." + field.getName() + " " + place);
                    }
                }
                return super.visitClass(type, nothing);
            }
        }.scan(unit, null);
    }

    private static String place(JavaFileObject source, long line) {
        return source.getName().substring(source.getName().lastIndexOf('/') + 1) + ", line " + line;
    }

    private static String firstError(DiagnosticCollector<JavaFileObject> found) {
        for (Diagnostic<? extends JavaFileObject> problem : found.getDiagnostics()) {
            if (problem.getKind() == Diagnostic.Kind.ERROR) {
                String what = problem.getMessage(Locale.ROOT).replaceAll("\\s*\\R\\s*", "; ").replaceAll(" +", " ");
                return problem.getSource() == null ? what
                        : place(problem.getSource(), problem.getLineNumber()) + ": " + what + advice(what);
            }
        }
        return null;
    }

    private static String advice(String what) {
        if (what.matches("cannot find symbol; symbol: (class |variable [A-Z][a-z]).*")) {
            return "; import it or, if it is your own, put its file beside this one"
                    + ", and hand in or mark the whole folder";
        }
        boolean wantsNumber = what.startsWith("bad operand") && what.contains("java.lang.Object");
        return wantsNumber ? "; to get a number, write optionInt(...) or message.getInt(...)" : "";
    }
}
