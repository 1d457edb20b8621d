import java.util.*;
import jeton.*;

@About(name = "One copy", summary = "The first process keeps the value.", cost = "2")
public class Algorithm extends Node {
    static final Rule ASK = new Rule("To read or write", "ask the first process.");
    static final Rule KEEP = new Rule("On READ or WRITE", "do it, and answer with the value.");
    static final Rule RETURN = new Rule("On DONE", "return its value.");

    Object value;

    void onWrite(Object written) {
        send(processes().get(0), "WRITE", "value", written);
        because(ASK);
    }

    void onRead() {
        send(processes().get(0), "READ");
        because(ASK);
    }

    @Override
    protected void onMessage(int sender, Message message) {
        if (message.kind().equals("DONE")) {
            output("return", message.get("value"));
            because(RETURN);
            return;
        }
        if (message.kind().equals("WRITE")) {
            value = message.get("value");
        }
        send(sender, "DONE", "value", value);
        because(KEEP);
    }
}
