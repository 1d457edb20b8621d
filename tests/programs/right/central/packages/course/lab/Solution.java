package course.lab;

import course.util.*;
import java.util.*;
import java.util.function.IntConsumer;
import java.util.logging.Logger;
import jeton.*;

public class Solution extends Node {
    enum Genre { DEMANDE, ACCORD, LIBÉRÉ }

    private final Logger log = Logger.getLogger("central");
    private final Guichet guichet = new Guichet(who -> send(who, Genre.ACCORD));
    private final Map<Genre, IntConsumer> table = new EnumMap<>(Genre.class);

    public Solution() {
        table.put(Genre.DEMANDE, guichet::ajoute);
        table.put(Genre.ACCORD, who -> enter());
        table.put(Genre.LIBÉRÉ, who -> guichet.libère());
    }

    @Override
    protected void onRequest() {
        send(optionInt("coordinator"), Genre.DEMANDE);
    }

    @Override
    protected void onRelease() {
        send(optionInt("coordinator"), Genre.LIBÉRÉ);
    }

    @Override
    protected void onMessage(int sender, Message message) {
        log.fine(message::toString);
        table.get(message.kind(Genre.class)).accept(sender);
    }
}

class Spare extends Node {}
