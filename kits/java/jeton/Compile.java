package jeton;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles one source, whatever its file is called, and replies as a program does. */
final class Compile {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private Compile() {}

    /** Takes a copy of the source, the file's name, the kit's classes, and the folder to write in. */
    public static void main(String[] arguments) throws IOException {
        String text = new String(Files.readAllBytes(Path.of(arguments[0])), StandardCharsets.UTF_8);
        JavaFileObject source = new SimpleJavaFileObject(URI.create("string:///Program.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
            }

            @Override
            public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
                return !simpleName.endsWith("-info");
            }
        };
        List<String> options = List.of("-g", "-proc:none", "-XDstringConcat=inline", "-cp", arguments[2], "-d", arguments[3]);
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        ToolProvider.getSystemJavaCompiler().getTask(null, null, found, options, null, List.of(source)).call();
        for (Diagnostic<?> problem : found.getDiagnostics()) {
            if (problem.getKind() == Diagnostic.Kind.ERROR) {
                String what = problem.getMessage(Locale.ROOT).replaceAll("\\s*\\R\\s*", "; ").replaceAll(" +", " ");
                Launch.reply(Map.of("error", arguments[1] + ", line " + problem.getLineNumber() + ": " + what + advice(what)));
                return;
            }
        }
        Launch.reply(Map.of("state", true));
    }

    private static String advice(String what) {
        if (what.matches("cannot find symbol; symbol: (class |variable [A-Z][a-z]).*")) {
            return "; import it or, if it is your own, move it into this file: a Java program is one file";
        }
        boolean wantsNumber = what.startsWith("bad operand") && what.contains("java.lang.Object");
        return wantsNumber ? "; to get a number, write optionInt(...) or message.getInt(...)" : "";
    }
}
