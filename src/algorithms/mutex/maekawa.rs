//! Maekawa (1985): win the vote of every arbiter in your quorum. Any two quorums share an arbiter.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Mode;
use crate::model::words::Mistake;
use crate::model::*;
use crate::problems::mutex::{self, Event, Input, MutualExclusion};

/// Every process plays two parts, which talk only by message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    requester: Requester,
    arbiter: Arbiter,
}

/// Sorts the earliest first. Only `resolve` needs stamps.
type Request = (Option<Stamp>, Pid);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Requester {
    mode: Mode,
    stamp: Option<Stamp>,
    votes: PidSet,
    awaited: PidSet,
    has_failed: bool,
    /// Arbiters that want their vote back, and have had no answer.
    inquirers: PidSet,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Arbiter {
    granted: Option<Request>,
    queue: Vec<Request>,
}

messages! {
    Request { stamp: Option<Stamp> },
    Grant,
    Release,
    Failed,
    Inquire,
    Yield,
}

const ASK: Rule = Rule::new("To enter", "send REQUEST to every arbiter in your quorum.");
fn on_request_entry(config: &Maekawa, requester: &mut Requester, node: &mut Node<Message>) {
    let quorum = config.quorums.get(&node.me);
    // The set of all processes meets every quorum, so it is safe for a process that has none.
    let awaited = quorum.unwrap_or(node.roster().by_id()).clone();
    let stamp = config.resolve.then(|| node.clock());
    node.send_to_each(&awaited, Message::Request { stamp });
    node.because(ASK, || match quorum {
        Some(quorum) => format!("asks its quorum: {quorum}"),
        None => "asks everyone: it has no quorum of its own".into(),
    });
    *requester = Requester { mode: Mode::Wanting, stamp, awaited, ..Requester::default() };
}

impl Requester {
    const COUNT: Rule = Rule::new("On GRANT", "note the vote.");
    const ENTER: Rule = Rule::new("With every vote of your quorum", "enter.");
    fn on_grant(&mut self, from: Pid, node: &mut Node<Message>) {
        if !self.awaited.remove(from) {
            return node.ignore("it awaits no vote from the sender");
        }
        self.votes.insert(from);
        if !self.awaited.is_empty() {
            return node.because(Self::COUNT, || format!("still awaits {}", self.awaited));
        }
        *self = Requester { mode: Mode::Inside, has_failed: false, inquirers: PidSet::default(), ..self.clone() };
        node.enter();
        node.because(Self::ENTER, || "enters: it has every vote of its quorum".into());
    }

    const NOTE_FAILURE: Rule = Rule::new("On FAILED", "note that you are behind.");
    fn on_failed(&mut self, node: &mut Node<Message>) {
        if self.mode != Mode::Wanting {
            return node.ignore("it is not waiting");
        }
        self.has_failed = true;
        node.because(Self::NOTE_FAILURE, || "learns that it is behind".into());
        if !self.inquirers.is_empty() {
            self.give_back(node);
        }
    }

    const KEEP: Rule = Rule::new("On INQUIRE, if inside or not yet FAILED", "keep the vote for now.");
    fn on_inquire(&mut self, from: Pid, node: &mut Node<Message>) {
        if !self.votes.contains(from) {
            return node.ignore("it does not hold that vote");
        }
        if self.mode == Mode::Inside {
            return node.because(Self::KEEP, || "keeps the vote: it is inside".into());
        }
        self.inquirers.insert(from);
        match self.has_failed {
            true => self.give_back(node),
            false => node.because(Self::KEEP, || "keeps the vote for now: it has had no FAILED".into()),
        }
    }

    const YIELD: Rule = Rule::new("With both INQUIRE and FAILED, if not inside", "give that vote back with YIELD.");
    fn give_back(&mut self, node: &mut Node<Message>) {
        let inquirers = std::mem::take(&mut self.inquirers);
        for arbiter in inquirers.iter() {
            self.votes.remove(arbiter);
            self.awaited.insert(arbiter);
        }
        node.send_to_each(&inquirers, Message::Yield);
        node.because(Self::YIELD, || format!("sends YIELD to {inquirers}: it has had FAILED"));
    }

    const LEAVE: Rule = Rule::new("To leave", "send RELEASE to your quorum.");
    fn on_exit(&mut self, node: &mut Node<Message>) {
        let votes = std::mem::take(self).votes;
        node.send_to_each(&votes, Message::Release);
        node.because(Self::LEAVE, || format!("leaves, and tells {votes}"));
    }
}

impl Arbiter {
    const GRANT: Rule = Rule::new("Arbiter, on REQUEST when your vote is free", "send GRANT.");
    const QUEUE: Rule = Rule::new("Arbiter, on REQUEST when it is taken", "queue the request.");
    fn on_request(&mut self, request: Request, resolve: bool, node: &mut Node<Message>) {
        let Some(granted) = self.granted else {
            self.grant(request, node);
            return node.because(Self::GRANT, || "grants it: its vote is free".into());
        };
        node.because(Self::QUEUE, || format!("queues it: {} has its vote", granted.1));
        if resolve {
            self.fail_or_inquire(request, granted, node);
            self.queue_in_order(request);
        } else {
            self.queue.push(request);
        }
    }

    const FAIL: Rule = Rule::new("Arbiter, when a request falls behind an earlier one", "send it FAILED.");
    const INQUIRE: Rule =
        Rule::new("Arbiter, on a request earlier than all", "send INQUIRE to your vote's holder, once.");
    /// Afterwards every queued request knows that it is behind, except a head earlier than `granted`.
    fn fail_or_inquire(&self, request: Request, granted: Request, node: &mut Node<Message>) {
        // Such a head has already brought about the one INQUIRE.
        let challenger = self.queue.first().copied().filter(|&head| head < granted);
        let earliest = challenger.unwrap_or(granted);
        if earliest <= request {
            node.send(request.1, Message::Failed);
            node.because(Self::FAIL, || match earliest == request {
                true => "sends FAILED: it has had this request before".into(),
                false => format!("sends FAILED: {} is earlier", earliest.1),
            });
        } else if let Some((_, displaced)) = challenger {
            node.send(displaced, Message::Failed);
            node.because(Self::FAIL, || format!("sends FAILED to {displaced}, now second"));
        } else {
            node.send(granted.1, Message::Inquire);
            node.because(Self::INQUIRE, || format!("sends {} INQUIRE: {} is earlier", granted.1, request.1));
        }
    }

    const HAND_ON: Rule = Rule::new("Arbiter, on RELEASE", "send GRANT to the head of the queue, if any.");
    fn on_release(&mut self, from: Pid, node: &mut Node<Message>) {
        if self.take_back(from, node).is_some() {
            self.hand_on(Self::HAND_ON, node);
        }
    }

    const REGRANT: Rule = Rule::new("Arbiter, on YIELD", "queue that request again, and send GRANT to the earliest.");
    fn on_yield(&mut self, from: Pid, node: &mut Node<Message>) {
        if let Some(request) = self.take_back(from, node) {
            self.queue_in_order(request);
            self.hand_on(Self::REGRANT, node);
        }
    }

    fn take_back(&mut self, from: Pid, node: &mut Node<Message>) -> Option<Request> {
        let request = self.granted.take_if(|&mut (_, holder)| holder == from);
        if request.is_none() {
            node.ignore("the sender does not hold its vote");
        }
        request
    }

    fn hand_on(&mut self, rule: Rule, node: &mut Node<Message>) {
        if self.queue.is_empty() {
            return node.because(rule, || "has its vote back: nobody is queued".into());
        }
        let head = self.queue.remove(0);
        self.grant(head, node);
        node.because(rule, || format!("grants {}, the head of its queue", head.1));
    }

    fn grant(&mut self, request: Request, node: &mut Node<Message>) {
        self.granted = Some(request);
        node.send(request.1, Message::Grant);
    }

    fn queue_in_order(&mut self, request: Request) {
        let place = self.queue.partition_point(|&queued| queued <= request);
        self.queue.insert(place, request);
    }
}

impl Algorithm for Maekawa {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn handle(&self, State { requester, arbiter }: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Input(Input::Request { .. }) => on_request_entry(self, requester, node),
            Event::Input(Input::Release) => requester.on_exit(node),
            Event::Message { from, message } => match message {
                Message::Request { stamp } => arbiter.on_request((stamp, from), self.resolve, node),
                Message::Release => arbiter.on_release(from, node),
                Message::Yield => arbiter.on_yield(from, node),
                Message::Grant => requester.on_grant(from, node),
                Message::Failed => requester.on_failed(node),
                Message::Inquire => requester.on_inquire(from, node),
            },
            _ => {}
        }
    }

    fn view(&self, State { requester, arbiter }: &State, around: Surroundings) -> View {
        let holder = arbiter.granted.map(|(_, holder)| holder);
        // This wait links a queued requester to the rival that blocks it.
        let blocker = holder.filter(|&holder| holder != around.me && !arbiter.queue.is_empty());
        let mut awaits = Vec::from_iter(blocker.map(|holder| Wait::on("RELEASE", holder)));
        awaits.extend(Wait::on_each("GRANT", &requester.awaited));
        let mut variables = vec![("granted", holder.into())];
        if self.resolve {
            variables.extend([("stamp", requester.stamp.into()), ("failed", Variable::Flag(requester.has_failed))]);
        }
        variables.push(("votes", Variable::Processes(requester.votes.clone())));
        View {
            queue: Some(arbiter.queue.iter().map(|&(stamp, process)| Queued { process, stamp }).collect()),
            group: self.quorums.get(&around.me).cloned(),
            awaits,
            variables,
            ..View::default()
        }
    }

    fn reads_clock(&self) -> bool {
        self.resolve
    }
}

options! {
    pub struct Maekawa {
        /// whose votes each requester needs; any two must share a process
        quorums: BTreeMap<Pid, PidSet> = Groups { default: "its row and column of a grid", resolve: grid },
        /// take a vote back for an earlier request, which prevents deadlock
        resolve: bool = Flag { default: true },
    }
    derived from setting {
        without_quorum: PidSet = setting.roster.iter().filter(|process| !quorums.contains_key(process)).collect(),
    }
}

/// Each process's row and column. Only the last row can be short, so of the two cells where one
/// process's row meets another's column, at least one is filled.
fn grid(&Setting { roster, .. }: &Setting) -> BTreeMap<Pid, PidSet> {
    let columns = Topology::grid_columns(roster.len());
    let in_line = |a: Pid, b: Pid| a.slot() / columns == b.slot() / columns || a.slot() % columns == b.slot() % columns;
    roster.iter().map(|owner| (owner, roster.iter().filter(|&other| in_line(owner, other)).collect())).collect()
}

fn check_quorums(quorums: &BTreeMap<Pid, PidSet>) -> Result<(), Mistake> {
    if quorums.is_empty() {
        return Err(Mistake::new("no process has a quorum", "give each requester one, or remove `quorums` for a grid"));
    }
    if let Some((owner, _)) = quorums.iter().find(|(_, quorum)| quorum.is_empty()) {
        return Err(Mistake::new(format!("the quorum of {owner} is empty"), "list at least one process, or remove it"));
    }
    let mut pairs = quorums.iter().array_combinations();
    match pairs.find(|[(_, first), (_, second)]| !first.iter().any(|member| second.contains(member))) {
        Some([(a, _), (b, _)]) => Err(Mistake::new(
            format!("the quorums of {a} and {b} do not intersect, so both could enter at once"),
            "add a member of one to the other",
        )),
        None => Ok(()),
    }
}

impl BuiltIn for Maekawa {
    type Problem = MutualExclusion;
    const ID: &str = "maekawa";
    const NAME: &str = "Maekawa's quorums";
    const SUMMARY: &str = "Ask only a quorum: any two share an arbiter, who votes for one request at a time.";
    const ASSUMES: &str = "FIFO channels, and any two quorums share a process. Nothing fails.";
    const SOURCE: &str = "Maekawa, A √N algorithm for mutual exclusion in decentralized systems (1985)";

    fn problem(&self) -> MutualExclusion {
        MutualExclusion { servers: self.without_quorum.clone(), has_resources: false }
    }

    fn check(&self, setting: &Setting) -> Result<(), BadOption> {
        // A grid is sound, and checking every pair of a large one is slow.
        if self.quorums == grid(setting) {
            return Ok(());
        }
        check_quorums(&self.quorums).map_err(|why| BadOption::Named("quorums", why))
    }

    fn profile(&self) -> Profile {
        let mut rules = vec![
            ASK,
            Requester::COUNT,
            Requester::ENTER,
            Requester::LEAVE,
            Arbiter::GRANT,
            Arbiter::QUEUE,
            Arbiter::HAND_ON,
        ];
        if self.resolve {
            rules.extend([
                Arbiter::FAIL,
                Arbiter::INQUIRE,
                Requester::KEEP,
                Requester::NOTE_FAILURE,
                Requester::YIELD,
                Arbiter::REGRANT,
            ]);
        }
        let mean_quorum = self.quorums.values().map(PidSet::len).sum::<usize>() as f64 / self.quorums.len() as f64;
        Profile {
            rules,
            cost: match self.resolve {
                true => "3K messages per entry for a quorum of K, and more when requests collide",
                false => "3K messages per entry for a quorum of K",
            },
            formula: Some(Formula::new(move |_, load| {
                let fit = if load == Load::Light { Fit::Exactly } else { Fit::AtLeast };
                fit.to("3K for quorums of K", 3.0 * mean_quorum)
            })),
            unpromised: &[mutex::CAUSAL_ORDER],
            needs_fifo: true,
            ..Profile::default()
        }
    }
}
