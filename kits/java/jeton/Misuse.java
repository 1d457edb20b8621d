package jeton;

/** The kit was used in a way that cannot work. Its message says how. */
final class Misuse extends RuntimeException {
    private static final long serialVersionUID = 1;

    Misuse(String message) {
        super(message);
    }
}
