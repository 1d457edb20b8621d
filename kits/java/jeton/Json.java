package jeton;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes JSON, and reads the JSON that Jeton writes, which is always right and has no spaces. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Object read(String text) {
        return new Json(text).value();
    }

    private Object value() {
        if (skip("{")) {
            Map<String, Object> fields = new LinkedHashMap<>();
            for (; !skip("}"); skip(",")) {
                String name = (String) value();
                skip(":");
                fields.put(name, value());
            }
            return fields;
        }
        if (skip("[")) {
            List<Object> items = new ArrayList<>();
            for (; !skip("]"); skip(",")) {
                items.add(value());
            }
            return items;
        }
        if (skip("\"")) {
            return string();
        }
        if (skip("null")) {
            return null;
        }
        return skip("true") ? Boolean.TRUE : skip("false") ? Boolean.FALSE : number();
    }

    private boolean skip(String word) {
        boolean isThere = text.startsWith(word, at);
        at += isThere ? word.length() : 0;
        return isThere;
    }

    /** Interned, so that a kept text is still the literal that it came from. */
    private String string() {
        StringBuilder string = new StringBuilder();
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            if (next != '\\') {
                string.append(next);
            } else if (skip("u")) {
                string.append((char) Integer.parseInt(text, at, at += 4, 16));
            } else {
                string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            }
        }
        return string.toString().intern();
    }

    private Object number() {
        int start = at;
        boolean isWhole = true;
        for (; ",]}".indexOf(text.charAt(at)) < 0; at++) {
            isWhole &= ".eE".indexOf(text.charAt(at)) < 0;
        }
        if (!isWhole) {
            return Double.valueOf(text.substring(start, at));
        }
        long whole = Long.parseLong(text, start, at, 10);
        return whole == (int) whole ? (Object) (int) whole : (Object) whole;
    }

    static String write(Object value) {
        return write(value, Integer.MAX_VALUE);
    }

    /** What lies deeper is left out, so that a cycle ends. */
    static String write(Object value, int depth) {
        StringBuilder out = new StringBuilder();
        write(value, out, depth);
        return out.toString();
    }

    private static void write(Object value, StringBuilder out, int depth) {
        String separator = "";
        if (depth == 0) {
            return;
        } else if (value instanceof Map<?, ?> fields) {
            out.append('{');
            for (Map.Entry<?, ?> field : fields.entrySet()) {
                write(field.getKey(), out.append(separator), depth - 1);
                write(field.getValue(), out.append(':'), depth - 1);
                separator = ",";
            }
            out.append('}');
        } else if (value instanceof List<?> items) {
            out.append('[');
            for (Object item : items) {
                write(item, out.append(separator), depth - 1);
                separator = ",";
            }
            out.append(']');
        } else if (value instanceof String string) {
            out.append('"');
            for (char next : string.toCharArray()) {
                if (next < ' ' || next > '~' || next == '"' || next == '\\') {
                    out.append("\\u").append(Integer.toHexString(0x10000 | next), 1, 5);
                } else {
                    out.append(next);
                }
            }
            out.append('"');
        } else {
            out.append(value);
        }
    }
}
