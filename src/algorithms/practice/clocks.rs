//! Sheets on logical clocks.

use itertools::Itertools;
use toml::{Table, toml};

use super::{Draw, number, with_steps};

const PROCESSES: usize = 3;

struct Event {
    name: char,
    process: usize,
    action: String,
    told: String,
    vector: [i64; PROCESSES],
}

/// Events drawn one after another. Processes are counted from 0 here.
#[derive(Default)]
struct History {
    events: Vec<Event>,
    /// The event that sent each message in flight, and its recipient, the oldest first.
    in_flight: Vec<(usize, usize)>,
}

impl History {
    fn add(&mut self, process: usize, action: String, told: String, heard: [i64; PROCESSES]) {
        let own = self.events.iter().rfind(|event| event.process == process).map_or([0; PROCESSES], |last| last.vector);
        let vector = std::array::from_fn(|place| own[place].max(heard[place]) + i64::from(place == process));
        let name = char::from(b'A' + self.events.len() as u8);
        let (action, told) = (format!("{action} as {name}"), format!("{name}: p{} {told}.", process + 1));
        self.events.push(Event { name, process, action, told, vector });
    }

    fn local(&mut self, draw: &mut Draw) {
        let process = draw.between(0, PROCESSES - 1);
        self.add(process, format!("event p{}", process + 1), "has a local event".into(), [0; PROCESSES]);
    }

    fn send(&mut self, draw: &mut Draw) {
        let pair = draw.some_of(2, 0..PROCESSES);
        let (from, to) = (pair[0], pair[1]);
        self.in_flight.push((self.events.len(), to));
        self.add(from, format!("tell p{}->p{}", from + 1, to + 1), format!("sends to p{}", to + 1), [0; PROCESSES]);
    }

    fn receive(&mut self) {
        let (origin, to) = self.in_flight.remove(0);
        let Event { name, process, vector, .. } = self.events[origin];
        self.add(to, format!("deliver p{}->p{}", process + 1, to + 1), format!("receives {name}'s message"), vector);
    }

    /// Three events, of which one is a send and the last is a receipt.
    fn scene(&mut self, draw: &mut Draw) -> &[Event] {
        for is_send in draw.some_of(2, [true, false]) {
            if is_send || draw.between(0, 2) == 0 { self.send(draw) } else { self.local(draw) }
        }
        self.receive();
        &self.events[self.events.len() - 3..]
    }
}

fn told(events: &[Event]) -> String {
    events.iter().map(|event| &event.told).join(" ")
}

fn actions(events: &[Event]) -> Vec<String> {
    events.iter().map(|event| event.action.clone()).collect()
}

pub(crate) fn values(draw: &mut Draw) -> Table {
    let [a, b, c] = [(); PROCESSES].map(|()| draw.between(0, 9));
    let say = format!("The Lamport clocks of p1, p2 and p3 start at {a}, {b} and {c}. Their vectors start at [0,0,0].");
    let (mut history, mut steps) = (History::default(), vec![toml! { say = say }]);
    let lamport = ("lamport", "Lamport clock", "A receipt takes the larger of the two clocks, and adds 1.");
    let vector = ("vector", "vector", "A receipt takes the larger of each entry, and adds 1 to its own.");
    for (key, what, hint) in [lamport, vector, lamport, vector, vector] {
        let events = history.scene(draw);
        let last = events[2].name;
        steps.push(toml! {
            ask = (format!("{} What is the {what} of {last}?", told(events)))
            do = (actions(events))
            answer = (format!("events.{last}.{key}"))
            hint = hint
            explain = (format!("Every event adds 1 to its own process's clock. {hint}"))
        });
    }
    let sheet = toml! {
        algorithm = "clocks"
        process = { p1 = { clock = (number(a)) }, p2 = { clock = (number(b)) }, p3 = { clock = (number(c)) } }
    };
    with_steps(sheet, steps)
}

pub(crate) fn relations(draw: &mut Draw) -> Table {
    let mut history = History::default();
    (0..3).for_each(|_| _ = history.scene(draw));
    let events = &history.events;
    let say = "Three processes have nine events, from A to I.";
    let mut steps = vec![toml! { say = say do = (actions(events)) }];
    let pairs =
        (0..events.len()).flat_map(|later| events[..later].iter().map(move |earlier| (earlier, &events[later])));
    let (apart, together): (Vec<_>, Vec<_>) = pairs.partition(|(a, b)| a.process != b.process);
    let (ordered, concurrent): (Vec<_>, Vec<_>) = apart.into_iter().partition(|(a, b)| is_before(a, b));
    let linked = draw.between(2, 3);
    let chosen = [draw.some_of(linked, ordered), draw.some_of(5 - linked, concurrent)].concat();
    let chosen = [draw.some_of(5 - chosen.len(), together), chosen].concat();
    for (a, b) in draw.some_of(5, chosen) {
        let mut step = toml! { say = (told(events)) };
        step.extend(if draw.between(0, 1) == 0 { relation(a, b) } else { relation(b, a) });
        steps.push(step);
    }
    with_steps(toml! { algorithm = "clocks" }, steps)
}

/// One question on a diagram that shows no vectors.
pub(crate) fn diagram(draw: &mut Draw) -> Table {
    let mut history = History::default();
    (0..3).for_each(|_| _ = history.scene(draw));
    let (events, place) = (&history.events, draw.between(5, 8));
    let (later, name) = (&events[place], events[place].name);
    let elsewhere = events[..place].iter().filter(|event| event.process != later.process).collect_vec();
    let mut question = match draw.coin() && !elsewhere.is_empty() {
        true => relation(draw.one_of(&elsewhere), later),
        false => toml! {
            ask = (format!("Every vector starts at [0,0,0]. What is the vector of {name}?"))
            answer = (format!("events.{name}.vector"))
            hint = "Count, for each process, its events that lead to this one."
            explain = (format!("Each entry counts that process's events that happened before {name}, or are {name} itself."))
        },
    };
    question.extend(toml! { say = (told(events)) });
    with_steps(
        toml! { algorithm = "clocks" vectors = false },
        vec![toml! { view = "space-time" do = (actions(events)) }, question],
    )
}

fn is_before(a: &Event, b: &Event) -> bool {
    a.vector.iter().zip(b.vector).all(|(&a, b)| a <= b)
}

/// The step expects both vectors, so the engine holds the sheet to its answer.
fn relation(a: &Event, b: &Event) -> Table {
    let (x, y) = (a.name, b.name);
    let (correct, why) = match (is_before(a, b), is_before(b, a)) {
        (true, _) => (1, format!("No entry of {x}'s is larger.")),
        (_, true) => (2, format!("No entry of {y}'s is larger.")),
        _ => (3, "Each has an entry that is larger than the other's.".to_string()),
    };
    let vectors = [a, b].map(|event| (format!("events.{}.vector", event.name), event.vector.to_vec().into()));
    toml! {
        ask = (format!("How are {x} and {y} related?"))
        choices = (vec![format!("{x} before {y}"), format!("{y} before {x}"), "Concurrent".to_string()])
        correct = correct
        hint = "Look for a chain of events and messages from one to the other."
        explain = (format!("{x} has the vector {:?} and {y} has {:?}. {why}", a.vector, b.vector))
        expect = (Table::from_iter(vectors))
    }
}
