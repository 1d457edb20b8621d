//! Random actions on every algorithm. They may break a property, but never the program, and every rule that
//! fires and every timer that runs is one that the algorithm lists.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use strum::VariantArray;

use jeton::algorithms;
use jeton::engine::{Action, Command, Engine, Halt, Report, Selector, Side, Strategy, Trace, Verb};
use jeton::lesson::library::catalogue;
use jeton::lesson::{Lesson, Overrides, Source};
use jeton::model::{Datum, Invocation, OptionKind, ParameterKind, Pid, PidSet, Rule, Spec, Timing};

const MOST_EVENTS: u64 = 400;
const VALUES: [&str; 14] =
    ["0", "1", "2", "7", "-1", "1000000000000", "p2", "none", "true", "false", "[]", "[9, 1, 1]", "a b", "it's so"];

pub struct Monkey(Xoshiro256PlusPlus);

impl Monkey {
    pub fn new(seed: u64) -> Monkey {
        Monkey(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn few(&mut self) -> u64 {
        self.below(8) as u64
    }

    /// An algorithm may refuse some options together, so it tries until they are accepted.
    pub fn lesson(&mut self, spec: &Spec) -> Lesson {
        let accepted = (0..100).find_map(|_| Lesson::parse(Source::new("monkey", &self.lesson_text(spec))).ok());
        let mut lesson = accepted.unwrap_or_else(|| panic!("{} accepts no random lesson", spec.id));
        lesson.apply(Overrides { max_events: Some(MOST_EVENTS), ..Overrides::default() });
        lesson
    }

    fn lesson_text(&mut self, spec: &Spec) -> String {
        let ids = (0..=self.below(5)).map(|_| self.below(9)).unique().collect_vec();
        let usual = catalogue::sandbox(spec, None).unwrap().setup;
        let longest_delay = if usual.profile.timing == Timing::Rounds { 1 } else { 1 + self.few() };
        let mut lines = vec![
            format!("algorithm = '{}'\nseed = {}\ntopology.processes = {ids:?}", spec.id, self.below(1000)),
            format!("network.order = '{}'\nnetwork.delay = [1, {longest_delay}]", self.pick(&["fifo", "any"])),
        ];
        let mut rare = ["loss", "duplication", "corruption"].map(|fault| format!("network.{fault} = 0.2")).to_vec();
        rare.extend(ids.iter().map(|id| format!("process.p{id}.down = true")));
        rare.extend(ids.iter().map(|id| format!("process.p{id}.suspects = [{}]", self.pick(&ids))));
        lines.extend(rare.into_iter().filter(|_| self.one_in(8)));
        let mut common = vec!["workload.think = [0, 5]".to_string()];
        common.extend(spec.options.iter().map(|o| format!("options.{} = {}", o.name, self.option(o.kind, &ids))));
        for task in usual.workload.quotas.iter().map(|quota| quota.task) {
            let value = if task.is_once() { format!("[{}]", self.pick(&ids)) } else { self.below(4).to_string() };
            common.push(format!("workload.{} = {value}", task.main_key()));
        }
        common.extend(
            spec.problem.closing().map(|_| format!("workload.hold = {}", self.pick(&["0", "[1, 6]", "'manual'"]))),
        );
        if usual.problem.input(usual.roster.first()).is_some() {
            let strategy = self.pick(Strategy::VARIANTS).check(usual.problem.values()).unwrap_or(Strategy::Manual);
            let input = self.pick(&["0", "-2.5", "7", "1e12", "'attack'", "'yes'", "'no'"]);
            common.push(format!("process.p{}.traitor = '{strategy}'", self.pick(&ids)));
            common.push(format!("process.p{}.input = {input}", self.pick(&ids)));
        }
        lines.extend(common.into_iter().filter(|_| !self.one_in(3)));
        lines.join("\n")
    }

    fn option(&mut self, kind: OptionKind, ids: &[usize]) -> String {
        match kind {
            OptionKind::Flag { .. } => self.one_in(2).to_string(),
            OptionKind::Choice(choices) => format!("'{}'", self.pick(choices)),
            OptionKind::Process { .. } => self.pick(ids).to_string(),
            OptionKind::Ticks { .. } => (1 + self.below(20)).to_string(),
            OptionKind::Count { least, .. } => (least + self.below(3) as u64).to_string(),
            OptionKind::Positive { .. } => self.pick(&["0.01", "1", "50"]).to_string(),
            OptionKind::Value => self.pick(&["'attack'", "0", "'Ζωή'"]).to_string(),
            OptionKind::Values { .. } => self.pick(&["['attack', 'wait', 'Ζωή']", "[0, 1]"]).to_string(),
            OptionKind::Processes { .. } => format!("[{}, {}]", self.pick(ids), self.pick(ids)),
            OptionKind::Groups { .. } => {
                let shared = self.pick(ids);
                let mut groups = ids.iter().map(|id| format!("p{id} = [{shared}, {}]", self.pick(ids)));
                format!("{{ {} }}", groups.join(", "))
            }
        }
    }

    /// One that the parser could give, though it may be impossible now.
    pub fn command(&mut self, engine: &Engine) -> Command {
        let verbs = Verb::of(engine.setup()).collect_vec();
        // Faults alone would soon leave nothing to break.
        let verb = if self.one_in(3) { Verb::Step } else { self.pick(&verbs) };
        let is_named = verb.makes_event() && self.one_in(6);
        Command {
            at: self.one_in(6).then(|| (engine.now() + self.few()).saturating_sub(1)),
            action: self.action(verb, engine),
            name: is_named.then(|| format!("{}{}", self.pick(&["e", "Ζωή ", "it's", "a=b"]), self.below(50))),
        }
    }

    fn action(&mut self, verb: Verb, engine: &Engine) -> Action {
        let setup = engine.setup();
        let everyone = setup.roster.iter().collect_vec();
        let (process, other) = (self.pick(&everyone), self.pick(&everyone));
        let some: PidSet = everyone.iter().copied().filter(|_| self.one_in(2)).collect();
        match verb {
            Verb::Invoke(operation) => {
                let values = operation.parameters.iter().map(|parameter| match parameter.kind {
                    ParameterKind::Value | ParameterKind::Word | ParameterKind::Json => {
                        Datum::typed(self.pick(&VALUES))
                    }
                    ParameterKind::Amount => Datum::number((1 + self.few() * 9) as f64),
                    ParameterKind::Recipient => Datum::Process(other.id()),
                    ParameterKind::Neighbours => {
                        let named: PidSet = [other, self.pick(&everyone)].into_iter().collect();
                        Datum::list(named.iter().map(|one| Datum::Process(one.id())))
                    }
                    _ if setup.problem.refusal(parameter).is_some() || !self.one_in(3) => Datum::Nothing,
                    ParameterKind::Name => Datum::text(self.pick(&VALUES)),
                    ParameterKind::Stamp | ParameterKind::Count => Datum::number((self.few() * 9) as f64),
                });
                let invocation = Invocation::new(operation, values.collect());
                let ready = everyone.into_iter().find(|&one| engine.judge().is_ready(one, operation));
                Action::Invoke(ready.filter(|_| self.one_in(2)).unwrap_or(process), invocation)
            }
            Verb::Choose => Action::Choose(process, 0),
            Verb::Forge => {
                let traitor = everyone.iter().copied().find(|&one| engine.health().strategy(one).is_some());
                let model = engine.in_flight().nth(self.below(engine.in_flight_count().max(1)));
                let fields = model.map(|sent| engine.fields(sent)).unwrap_or_default().into_iter();
                let fields = fields.map(|(name, _)| (name, self.pick(&VALUES).to_string())).collect();
                let kind = model.map_or("OK", |sent| engine.kind(sent)).to_string();
                Action::Forge { from: traitor.unwrap_or(process), to: other, kind, fields }
            }
            Verb::Round => Action::Round,
            Verb::Loop => Action::Loop,
            Verb::Traitor => Action::Traitor(
                process,
                self.pick(Strategy::VARIANTS).check(setup.problem.values()).unwrap_or(Strategy::Silent),
            ),
            Verb::Lie if everyone.iter().all(|&process| engine.health().strategy(process).is_none()) => {
                Action::Traitor(engine.in_flight().last().map_or(process, |sent| sent.key.from), Strategy::Manual)
            }
            Verb::Lie => {
                let (message, field) = self.message(engine, process);
                Action::Lie { message, field, value: self.pick(&VALUES).to_string() }
            }
            Verb::Tell => Action::Tell(process, some.iter().chain([other]).collect()),
            Verb::Event => Action::Event(process),
            Verb::Deliver => Action::Deliver(self.message(engine, process).0),
            Verb::Timeout => {
                let named = setup.spec.timers.get(self.below(setup.spec.timers.len() + 1));
                Action::Timeout(process, named.map(|timer| timer.name.to_string()))
            }
            Verb::Delay => Action::Delay(self.message(engine, process).0, self.few() * 2),
            Verb::Step => Action::Step(self.few()),
            Verb::Wait => Action::Wait(self.few()),
            Verb::Settle => Action::Settle((!self.one_in(4)).then(|| self.few())),
            Verb::Crash => Action::Crash { process, reaching: self.one_in(2).then_some(some) },
            Verb::Recover => {
                Action::Recover(everyone.into_iter().find(|&p| !engine.health().is_up(p)).unwrap_or(process))
            }
            Verb::Drop => Action::Drop(self.message(engine, process).0),
            Verb::Miss => Action::Miss(process, self.message(engine, process).0),
            Verb::Duplicate => Action::Duplicate(self.message(engine, process).0),
            Verb::Corrupt => {
                let (message, field) = self.message(engine, process);
                Action::Corrupt { message, field, value: self.pick(&VALUES).to_string() }
            }
            Verb::Partition if process == other => Action::Heal,
            Verb::Partition => {
                let far_side = some.iter().chain([other]).filter(|&far| far != process).collect();
                Action::Partition(vec![PidSet::from_iter([process]), far_side])
            }
            Verb::Cut => Action::Cut(process, other),
            Verb::Heal => Action::Heal,
            Verb::Omit => Action::Omit { process, side: self.pick(Side::VARIANTS), peers: some },
            Verb::Suspect => Action::Suspect(process, other),
        }
    }

    /// A message, in flight if any is, and the name of one of its fields.
    fn message(&mut self, engine: &Engine, fallback: Pid) -> (Selector, String) {
        let Some(message) = engine.in_flight().nth(self.below(engine.in_flight_count().max(1))) else {
            return (Selector::Oldest { from: fallback, to: fallback, kind: None, fields: vec![] }, "stamp".into());
        };
        let fields = engine.fields(message);
        let field = fields.get(self.below(fields.len().max(1))).map(|(name, value)| (name.clone(), value.to_string()));
        let selector = match self.one_in(2) {
            true => Selector::Number(message.key.number),
            false => Selector::Oldest {
                from: message.key.from,
                to: message.key.to,
                kind: self.one_in(2).then(|| engine.kind(message).to_string()),
                fields: field.iter().filter(|(_, text)| !text.contains('\\') && self.one_in(3)).cloned().collect(),
            },
        };
        (selector, field.map_or("stamp".into(), |(name, _)| name))
    }
}

/// All that a screen or a report could ask of a run, as one text.
pub fn portrait(report: Report) -> String {
    let engine = report.engine;
    let views = engine.setup().roster.iter().map(|p| (engine.view(p), engine.timers(p), engine.suspects(p)));
    let flying = engine.in_flight().map(|message| (engine.logged(message), message.due));
    let details = (engine.now(), engine.run_state(), views.collect_vec(), flying.collect_vec(), engine.why_stuck());
    format!("{}\n{details:?}", report.whole())
}

fn portrait_of(engine: &Engine) -> String {
    portrait(Report { engine, outcomes: &engine.trace.outcomes })
}

/// Plays one run with narration and one without, and notes the verbs that were accepted.
fn rampage(monkey: &mut Monkey, lesson: &Lesson, accepted: &mut BTreeSet<String>) {
    let mut told = Engine::new(lesson.setup.clone(), Trace::full());
    let mut silent = Engine::new(lesson.setup.clone(), Trace { narrates: false, ..Trace::full() });
    let mut doomed = lesson.setup.roster.iter().map(|process| Action::Crash { process, reaching: None }.into());
    let (massacre, mut story) = (if monkey.one_in(5) { 20 } else { usize::MAX }, lesson.source.text.clone());
    for turn in 0..40 {
        let command = (turn >= massacre).then(|| doomed.next()).flatten().unwrap_or_else(|| monkey.command(&told));
        story += &format!("\n{command}");
        let outcome = told.perform(&command);
        assert_eq!(outcome, silent.perform(&command), "{story}");
        match outcome {
            Ok(()) => _ = accepted.insert(command.action.verb().to_string()),
            Err(Halt::Refused(why)) => assert!(!why.cause.is_empty() && !why.remedy.is_empty(), "{story}"),
            Err(Halt::Limit(_)) => break,
            Err(Halt::Failed(why)) => panic!("a built-in algorithm failed: {why}"),
        }
        for timer in lesson.setup.roster.iter().flat_map(|process| told.timers(process)) {
            // A timer that is about one peer has that peer after its name.
            let is_declared = lesson
                .setup
                .spec
                .timers
                .iter()
                .any(|one| timer.0.name.starts_with(one.name) && timer.0.kind == one.kind);
            assert!(is_declared, "{timer:?} is not declared in\n{story}");
        }
        if turn % 4 == 0 {
            assert_eq!(portrait_of(&told), portrait_of(&silent), "{story}");
        }
    }
    told.finish();
    let tally = told.counters();
    assert_eq!(tally.sent() + tally.copies, tally.delivered() + tally.lost + told.in_flight_count() as u64, "{story}");
    assert!(told.trace.records.is_sorted_by_key(|record| record.time), "{story}");
    for record in &told.trace.records {
        for rule in record.call().iter().flat_map(|call| call.reason.rules.iter()) {
            let is_listed = lesson.setup.profile.rules.contains(rule) || Rule::CLOCKS.contains(rule);
            assert!(is_listed, "{rule:?} fired, and is not in the profile of\n{story}");
        }
        assert!(!record.headline().is_empty() && !record.explanation().is_empty(), "{record:?} in\n{story}");
    }
}

#[test]
fn no_action_on_any_algorithm_breaks_the_program() {
    let mut accepted = BTreeSet::new();
    for (entry, seed) in algorithms::all().cartesian_product(0..60) {
        let mut monkey = Monkey::new(seed);
        let lesson = monkey.lesson(entry.spec);
        rampage(&mut monkey, &lesson, &mut accepted);
    }
    // Only a program takes it.
    accepted.insert("invoke".to_string());
    assert_eq!(accepted, Verb::all().map(|verb| verb.to_string()).collect());
}

#[test]
fn any_jumble_of_words_is_refused_or_reads_back_the_same() {
    let pieces =
        "p1 P2 3 m1 -> → | = , as at none reaching stamp resource send OK [ ] ' \" é \u{1b} 99999999999999999999";
    let pieces = pieces.split(' ').chain([" "; 12]).collect_vec();
    let (setup, mut monkey) = (super::support::lesson("algorithm = 'ricart-agrawala'").setup, Monkey::new(1));
    for _ in 0..20_000 {
        let arguments: String = (0..monkey.below(9)).map(|_| monkey.pick(&pieces)).collect();
        let text =
            format!("{} {}{arguments}", monkey.pick(&Verb::all().collect_vec()), monkey.pick(&["", "p1 ", "p1->p2 "]));
        if let Ok(command) = Command::parse(&text, &setup) {
            assert_eq!(Command::parse(&command.to_string(), &setup).as_ref(), Ok(&command), "{text}");
        }
    }
}
