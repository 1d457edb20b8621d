//! The judge of a register and its figure, against a search of every order.

use itertools::Itertools;

use crate::monkey::Monkey;
use crate::support::{fact, lesson};
use jeton::model::{Datum, Exchange, Fact, FigureBody, Judge, Mask, Outcome, Pid, Roster, Scene, Stretch, Tone};

#[derive(Clone, Debug)]
struct Operation {
    is_write: bool,
    value: Datum,
    start: usize,
    end: Option<usize>,
}

/// By the definition: some order keeps real time, and has every read return the latest write. An open write may be left out.
fn is_linearizable(left: &[Operation], held: &Datum) -> bool {
    left.iter().all(|operation| operation.end.is_none())
        || left.iter().enumerate().any(|(place, first)| {
            let is_too_late = left.iter().any(|other| other.end.is_some_and(|end| end < first.start));
            let fits = first.is_write || first.end.is_some() && first.value == *held;
            !is_too_late && fits && is_linearizable(&[&left[..place], &left[place + 1..]].concat(), &first.value)
        })
}

/// A true register, whose reads now and then return some other value. Its clients may crash.
struct Simulation {
    monkey: Monkey,
    /// How many different values it writes.
    values: usize,
    held: Datum,
    /// By slot, the place of its open operation, and whether that has taken effect.
    open: Vec<Option<(usize, bool)>>,
    history: Vec<Operation>,
    outcomes: Vec<Outcome>,
}

impl Simulation {
    /// Moves that client on, and returns what an observer would see of it.
    fn advance(&mut self, process: Pid) -> Option<Fact> {
        let (now, open) = (self.outcomes.len(), &mut self.open[process.slot()]);
        let told = |name, values| Some(fact(name, process, values, Mask::default()));
        let value = |serial: usize| Datum::number((serial % self.values) as f64);
        match open.take() {
            None => {
                let (is_write, value) = (self.monkey.below(5) < 2, value(self.history.len()));
                *open = Some((self.history.len(), false));
                self.history.push(Operation { is_write, value: value.clone(), start: now, end: None });
                if is_write { told("write", vec![value]) } else { told("read", vec![]) }
            }
            Some(_) if self.monkey.below(16) == 0 => Some(Fact::Crashed(process)),
            Some((place, false)) => {
                *open = Some((place, true));
                match (self.history[place].is_write, self.monkey.below(10)) {
                    (true, _) => self.held = self.history[place].value.clone(),
                    (false, 0) => self.history[place].value = Datum::Nothing,
                    (false, 1 | 2) => self.history[place].value = value(self.monkey.below(self.history.len())),
                    (false, _) => self.history[place].value = self.held.clone(),
                }
                None
            }
            Some((place, true)) => {
                self.history[place].end = Some(now);
                told("return", vec![self.history[place].value.clone()])
            }
        }
    }

    /// Compares the judge with the definition after every event. Returns whether the history stayed good.
    fn run(&mut self, judge: &mut dyn Judge, roster: &Roster) -> bool {
        (0..32).all(|_| {
            let process = roster.at(self.monkey.below(roster.len()));
            let (Some(fact), mut violations) = (self.advance(process), Vec::new()) else { return true };
            judge.observe(&fact, &mut violations);
            let exchange = match fact {
                Fact::Invoked { invocation, .. } => Some(Exchange::Invocation(invocation)),
                Fact::Output { output, .. } => Some(Exchange::Output(output)),
                _ => None,
            };
            self.outcomes.extend(exchange.map(|exchange| Outcome { time: 0, process, exchange }));
            assert_eq!(violations.is_empty(), is_linearizable(&self.history, &Datum::Nothing), "{:?}", self.history);
            violations.is_empty()
        })
    }

    /// Each finished operation has a moment inside it, and in their order every read returns the latest write.
    fn assert_explained_by(&self, stretches: &[Stretch]) {
        let pairs = self.history.iter().zip_eq(stretches);
        assert!(pairs.clone().all(|(operation, drawn)| operation.end.is_none() || drawn.point.is_some()));
        let timed = pairs.filter_map(|(operation, drawn)| Some((drawn.point?, operation)));
        let mut held = &Datum::Nothing;
        for (point, operation) in timed.sorted_by(|a, b| a.0.total_cmp(&b.0)) {
            let is_inside = (operation.start as f64) < point && operation.end.is_none_or(|end| point < end as f64);
            assert!(is_inside && (operation.is_write || operation.value == *held), "{:?} {stretches:?}", self.history);
            held = &operation.value;
        }
    }
}

#[test]
fn the_judge_objects_just_when_no_order_explains_the_history_and_the_figure_shows_one_that_does() {
    let problem = lesson("algorithm = 'abd'").setup.problem.clone();
    let verdicts = (0..5000).map(|seed| {
        let (roster, values) = (Roster::numbered(2 + seed % 4), [2, 3, 100][seed % 3]);
        let (monkey, open, mut judge) = (Monkey::new(seed as u64), vec![None; roster.len()], problem.judge(&roster));
        let mut run = Simulation { monkey, values, held: Datum::Nothing, open, history: vec![], outcomes: vec![] };
        let is_good = run.run(&mut *judge, &roster);
        let scene =
            Scene { roster: &roster, live: roster.by_id().clone(), now: 0, views: &[], outcomes: &run.outcomes };
        let FigureBody::Intervals(stretches) = judge.figure(&scene).unwrap().body else { panic!("no intervals") };
        if is_good {
            run.assert_explained_by(&stretches);
        }
        let blames_the_last = |one: &Stretch| one.tone == Tone::Bad && one.to == Some(run.outcomes.len() - 1);
        assert_eq!(stretches.iter().any(blames_the_last), !is_good, "{:?}", run.history);
        is_good
    });
    let counts = verdicts.counts();
    assert!(counts[&true] > 1500 && counts[&false] > 1500, "{counts:?}");
}
