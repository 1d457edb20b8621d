package course.util;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;

public class Guichet {
    private final Object lock = new Object();
    private final Queue<Integer> file = new ConcurrentLinkedQueue<>();
    private final AtomicReference<État> état = new AtomicReference<>(État.LIBRE);
    private final IntConsumer accorde;

    public Guichet(IntConsumer accorde) {
        this.accorde = accorde;
    }

    public void ajoute(int who) {
        file.add(who);
        sert();
    }

    public void libère() {
        état.set(État.LIBRE);
        sert();
    }

    private void sert() {
        synchronized (lock) {
            if (!file.isEmpty() && état.compareAndSet(État.LIBRE, État.PRIS)) accorde.accept(file.remove());
        }
    }
}
