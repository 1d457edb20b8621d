import java.util.*;
import jeton.*;

@About(name = "Flooding", summary = "The news crosses every edge both ways.", cost = "2e")
public class Algorithm extends Node {
    static final Rule SPREAD = new Rule("On first hearing the news", "send it to every neighbour.");
    static final Rule IGNORE = new Rule("On hearing it again", "do nothing.");

    boolean informed;

    @Override
    protected void onStart() {
        if (informed) {
            because(IGNORE, "knows already");
            return;
        }
        informed = true;
        sendEach(neighbours(), "NEWS");
        output("heard", true);
        because(SPREAD, "tells its neighbours");
    }

    @Override
    protected void onMessage(int sender, Message message) {
        onStart();
    }
}
