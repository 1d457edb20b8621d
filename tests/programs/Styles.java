import java.io.PrintStream;
import java.math.BigInteger;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.logging.Logger;
import jeton.*;

/** What each style is given in one event must work in a later one. */
public class Styles extends Node {
    enum Phase { IDLE, BUSY { } }

    record Pair(int stamp, List<Object> rest) {}

    static class Plain {
        int number;
        Plain next;
        Set<Plain> friends = new HashSet<>();

        Plain(int number) {
            this.number = number;
        }

        int number() {
            return number;
        }
    }

    static class Hiding extends Plain {
        int number = 2;

        Hiding() {
            super(1);
        }
    }

    static class Line extends PriorityQueue<Integer> {
        int served;

        Line() {
            super(Comparator.reverseOrder());
        }
    }

    static final Plain NONE = new Plain(0), FIRST = new Plain(0);

    interface Style {
        void check(Styles node);
    }

    final Logger log = Logger.getLogger("p");
    final Lock lock = new ReentrantLock();
    final Function<Integer, Integer> same = Function.identity();
    final Comparator<Plain> byNumber = Comparator.comparingInt(Plain::number).reversed();
    final TreeSet<Plain> ranked = new TreeSet<>(byNumber);
    final Map<Phase, Integer> empty = new EnumMap<>(Phase.class);
    Plain mine, none = NONE, changed = FIRST;
    PriorityQueue<Plain> late;
    Message deferred;
    List<Style> styles = new ArrayList<>();

    void identity() {
        Plain a = new Plain(1), b = new Plain(1);
        a.next = b;
        b.next = a;
        a.friends.add(b);
        b.friends.add(a);
        Map<Plain, int[]> table = new HashMap<>(Map.of(a, new int[1]));
        int[] counts = table.get(a);
        Pair pair = new Pair(1, new ArrayList<>());
        pair.rest().add(pair);
        Hiding hiding = new Hiding();
        styles.add(node -> check(a != b && a.next.next == a && b.friends.contains(a) && table.get(a) == counts));
        styles.add(node -> check(pair.rest().get(0) == pair && hiding.number == 2 && hiding.number() == 1));
    }

    void atomicsAndOptionals() {
        var count = new AtomicInteger(1);
        var big = new AtomicLong(1L << 40);
        var flag = new AtomicBoolean(true);
        var held = new AtomicReference<>(mine);
        var array = new AtomicIntegerArray(new int[] {4});
        var optionals = List.of(Optional.of(mine), Optional.empty(), OptionalInt.of(3), OptionalLong.empty());
        styles.add(node -> check(count.incrementAndGet() == 2 && big.get() == 1L << 40 && flag.get() && array.get(0) == 4));
        styles.add(node -> check(held.get() == node.mine
                && optionals.equals(List.of(Optional.of(node.mine), Optional.empty(), OptionalInt.of(3), OptionalLong.empty()))));
    }

    void collections() {
        EnumSet<Phase> phases = EnumSet.noneOf(Phase.class);
        EnumMap<Phase, Integer> counts = new EnumMap<>(Map.of(Phase.BUSY, 1));
        ConcurrentHashMap<Integer, Integer> concurrent = new ConcurrentHashMap<>(Map.of(1, 2));
        Set<Integer> keys = ConcurrentHashMap.newKeySet(), linked = Collections.synchronizedSet(new LinkedHashSet<>(List.of(9, 1)));
        BlockingQueue<Integer> bounded = new ArrayBlockingQueue<>(1, false, List.of(1)), open = new LinkedBlockingQueue<>(List.of(1));
        Map<Integer, TreeMap<Integer, Integer>> nested = Map.of(1, new TreeMap<>((a, b) -> b - a));
        Map<Integer, Integer> braces = new HashMap<>() {{ put(1, 2); }};
        CopyOnWriteArrayList<Integer> copied = new CopyOnWriteArrayList<>(List.of(1));
        Line line = new Line();
        line.addAll(List.of(1, 2));
        line.served = 5;
        nested.get(1).putAll(Map.of(1, 1, 2, 2));
        styles.add(node -> check(EnumSet.complementOf(phases).size() == 2 && counts.get(Phase.BUSY) == 1 && concurrent.get(1) == 2));
        styles.add(node -> check(keys.add(1) && linked.iterator().next() == 9 && !bounded.offer(2) && open.offer(2)));
        styles.add(node -> check(nested.get(1).firstKey() == 2 && braces.get(1) == 2 && copied.get(0) == 1));
        styles.add(node -> check(line.peek() == 2 && line.served == 5));
    }

    void library() {
        var text = new StringBuilder("a");
        var entry = Map.entry(1, mine);
        var dice = new Random(1);
        var values = List.of(BigInteger.TEN, Duration.ofSeconds(3), new UUID(1, 2));
        var permits = new Semaphore(1);
        var condition = new ReentrantLock().newCondition();
        var both = new ReentrantReadWriteLock();
        PrintStream out = System.out;
        Logger other = Logger.getLogger("q");
        styles.add(node -> check(text.append("b").toString().equals("ab") && entry.getValue() == node.mine));
        styles.add(node -> check(dice.nextInt() == new Random(1).nextInt() && permits.tryAcquire() && condition != null));
        styles.add(node -> check(values.equals(List.of(BigInteger.TEN, Duration.ofSeconds(3), new UUID(1, 2)))));
        styles.add(node -> check(out == System.out && other.getName().equals("q") && both.readLock().tryLock()));
    }

    void functions() {
        int base = 2 + id();
        IntSupplier anonymous = new IntSupplier() {
            public int getAsInt() {
                return base + mine.number;
            }
        };
        Supplier<Integer> inherited = this::id, bound = mine::number, size = ranked::size;
        Supplier<List<Integer>> maker = ArrayList::new;
        Function<List<Integer>, String> text = List::toString;
        Function<Integer, Plain> plain = Plain::new;
        styles.add(node -> check(anonymous.getAsInt() == 10 && inherited.get() == id() && bound.get() == 7 && size.get() == 2));
        styles.add(node -> check(text.apply(maker.get()).equals("[]") && plain.apply(2).number == 2));
    }

    @Override
    protected void onRequest() {
        mine = new Plain(7);
        changed.number++;
        ranked.addAll(List.of(new Plain(1), mine));
        late = new PriorityQueue<>(Comparator.comparing(Plain::number).reversed());
        late.addAll(ranked);
        lock.lock();
        identity();
        atomicsAndOptionals();
        collections();
        library();
        functions();
        send(id(), Phase.BUSY, "none", NONE);
    }

    @Override
    protected void onMessage(int sender, Message message) {
        deferred = message;
        setTimer("check", 2.0);
    }

    @Override
    protected void onTimeout(String timer) {
        log.fine("quiet");
        lock.unlock();
        check(ranked.first() == mine && late.peek() == mine && same.apply(1) == 1 && empty.put(Phase.IDLE, 1) == null);
        check(none == NONE && changed.number == 1 && FIRST.number == 0);
        check(deferred.kind(Phase.class) == Phase.BUSY && deferred.get("none") == NONE);
        for (Style style : styles) {
            style.check(this);
        }
        enter();
    }

    static void check(boolean holds) {
        if (!holds) throw new IllegalStateException("changed at " + new Throwable().getStackTrace()[1]);
    }
}
