import java.util.*;
import jeton.*;

@About(name = "Best effort", summary = "The sender tells everyone, and nobody passes it on.", cost = "n-1")
public class Algorithm extends Node {
    static final Rule SEND = new Rule("To broadcast", "send the value to the others, and deliver it.");
    static final Rule DELIVER = new Rule("On DATA", "deliver it.");

    @Override
    protected void onBroadcast(Object value) {
        sendEach(others(), "DATA", "value", value);
        deliver(value);
        because(SEND);
    }

    @Override
    protected void onMessage(int sender, Message message) {
        deliver(message.get("value"));
        because(DELIVER);
    }
}
