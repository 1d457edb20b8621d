import java.util.*;
import jeton.*;

@About(name = "A relay", summary = "The first process passes each value on.", cost = "n+1")
public class Algorithm extends Node {
    static final Rule SUBMIT = new Rule("To broadcast", "send the value to the first process.");
    static final Rule RELAY = new Rule("On SUBMIT", "send the value to every process.");
    static final Rule DELIVER = new Rule("On VALUE", "deliver it.");

    @Override
    protected void onBroadcast(Object value) {
        send(processes().get(0), "SUBMIT", "value", value);
        because(SUBMIT);
    }

    @Override
    protected void onMessage(int sender, Message message) {
        Object value = message.get("value");
        if (message.kind().equals("SUBMIT")) {
            sendEach(processes(), "VALUE", "value", value);
            because(RELAY);
        } else {
            deliver(value);
            because(DELIVER);
        }
    }
}
