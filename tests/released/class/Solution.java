import jeton.*;

public class Solution extends Node {
    boolean takesPart;

    @Override
    protected void onElect() {
        if (!takesPart) putForward(id());
    }

    void putForward(int candidate) {
        takesPart = true;
        send(next(), "candidate", "id", candidate);
    }

    @Override
    protected void onMessage(int sender, Message message) {
        int named = message.getInt("id");
        if (message.kind().equals("winner")) {
            takesPart = false;
            nameLeader(named);
            if (named != id()) send(next(), "winner", "id", named);
        } else if (named == id()) {
            send(next(), "winner", "id", named);
        } else if (named > id()) {
            putForward(named);
        } else {
            onElect();
        }
    }
}
