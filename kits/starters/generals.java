import java.util.*;
import jeton.*;

@About(name = "Obey", summary = "Each lieutenant takes the order on trust.", cost = "n-1")
public class Algorithm extends Node {
    static final Rule TELL = new Rule("At the start", "the first process sends its order to the others.");
    static final Rule FOLLOW = new Rule("On VALUE", "decide it.");

    @Override
    protected void onInit() {
        if (id() == processes().get(0)) {
            Object value = input();
            sendEach(others(), "VALUE", "value", value);
            decide(value);
            because(TELL, "tells everyone " + value);
        }
    }

    @Override
    protected void onMessage(int sender, Message message) {
        Object value = message.get("value");
        decide(value);
        because(FOLLOW, "decides " + value);
    }
}
