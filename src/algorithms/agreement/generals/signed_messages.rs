//! Lamport, Shostak and Pease (1982), SM(m): countersign each new order, so that a two-faced commander is found out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;

use super::{Army, Path, listed, outnumbered, strict_majority, written};
use crate::model::*;
use crate::problems::agreement::{Event, Input};
use crate::problems::generals::Generals;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The latest in which it took its turn. A path of that length is now due.
    round: usize,
    /// For each commander, the orders that bear its signature.
    orders: BTreeMap<Pid, BTreeSet<Datum>>,
    /// The new ones, which it passes on in the next round.
    news: BTreeSet<(Path, Datum)>,
}

messages! {
    /// `path` lists the signers, the latest first: `3:1`. `signatures` are those of all but the sender.
    Order { path: Arc<String>, value: Datum, signatures: Option<Signatures> },
}

const COMMAND: Rule = Rule::new("In round 1, if you command", "sign your ORDER, and send it to all the others.");
const DECIDE: Rule = Rule::new(
    "After round m+1",
    "if you hold just one order from the commander, obey it. With none or several, use the default.",
);
fn on_round(config: &SignedMessages, state: &mut State, round: usize, node: &mut Node<Message>) {
    let had_decided = has_decided(config, state);
    state.round = round;
    if round == 1 && config.army.commands(node.me) {
        let plan = config.army.plan(node.me);
        sign_and_send(&[], plan, node);
        node.because(COMMAND, || format!("signs the order {plan}"));
    } else if config.army.commander == Some(node.me) {
        node.because(COMMAND, || "has no more to say: a commander speaks only in round 1".into());
    } else if had_decided {
        node.remark(|| "stops: it has already decided".into());
    } else if round == 1 {
        node.because(CHECK, || format!("listens for the order of {}", config.commander));
    } else if !has_decided(config, state) {
        relay(state, node);
    } else if config.everyone {
        decide_among_plans(config, state, node);
    } else {
        obey(config, state, node);
    }
}

const CHECK: Rule =
    Rule::new("On ORDER", "check its signatures: 3:1:u is u, signed by 1 and then by 3. Keep it if they are good.");
fn on_order(config: &SignedMessages, state: &mut State, from: Pid, order: Message, node: &mut Node<Message>) {
    let Message::Order { path, value, signatures } = order;
    let Some(path) = config.army.read_path(&path, from, node.around()) else {
        return node.ignore("it cannot have come by that path");
    };
    let (commander, earlier) = (path[0], &path[..path.len() - 1]);
    if path.len() < state.round {
        return node.ignore("its round is over");
    } else if !earlier.is_empty() && signatures != sign(earlier, &value) {
        let signers = words::list(earlier);
        return node.because(CHECK, || format!("rejects a forgery: {value} does not bear the signature of {signers}"));
    }
    let orders = state.orders.entry(commander).or_default();
    if !orders.insert(value.clone()) {
        return node.because(CHECK, || format!("already has the order {value} from {commander}"));
    }
    node.because(CHECK, || match orders.len() {
        1 => format!("keeps {value}, which {commander} signed"),
        count => format!("keeps {value} too: {commander} has signed {count} orders, and so is a traitor"),
    });
    state.news.extend((path.len() <= config.m).then_some((path, value)));
}

const RELAY: Rule = Rule::new(
    "In each of the next m rounds",
    "sign each order that was new to you, and send it to all who have not signed it.",
);
fn relay(state: &mut State, node: &mut Node<Message>) {
    let news = std::mem::take(&mut state.news);
    news.iter().for_each(|(path, value)| sign_and_send(path, value, node));
    node.because(RELAY, || match news.is_empty() {
        true => "has nothing new to pass on".into(),
        false => format!("adds its signature to {}", listed(news.iter().map(|(_, value)| value))),
    });
}

fn obey(config: &SignedMessages, state: &State, node: &mut Node<Message>) {
    let (commander, decision) = (config.commander, verdict(config, state, config.commander));
    node.because(DECIDE, || match orders_of(state, commander).count() {
        0 => format!("decides {decision}, the default: it has no order from {commander}"),
        1 => format!("decides {decision}: the one order that it has from {commander}"),
        _ => format!("decides {decision}, the default: {commander} signed {}", listed(orders_of(state, commander))),
    });
    node.decide(decision.clone());
}

const DECIDE_AMONG_PLANS: Rule = Rule::new(
    "After round m+1",
    "take each general's one order, or else the default, as its plan. Decide the majority of the plans, or else the default.",
);
fn decide_among_plans(config: &SignedMessages, state: &State, node: &mut Node<Message>) {
    let plan = |general| if general == node.me { config.army.plan(general) } else { verdict(config, state, general) };
    let plans = node.roster().by_id().iter().map(plan).cloned().collect_vec();
    let decision = strict_majority(&plans).unwrap_or(&config.default);
    node.because(DECIDE_AMONG_PLANS, || match strict_majority(&plans) {
        Some(_) => format!("decides {decision}: the majority of {}", listed(&plans)),
        None => format!("decides {decision}: there is no majority in {}", listed(&plans)),
    });
    node.decide(decision.clone());
}

fn sign_and_send(earlier: &[Pid], value: &Datum, node: &mut Node<Message>) {
    let path = [earlier, &[node.me]].concat();
    let listeners = node.roster().iter().filter(|general| !path.contains(general)).collect();
    let signatures = sign(earlier, value);
    node.send_to_each(&listeners, Message::Order { path: Arc::new(written(&path)), value: value.clone(), signatures });
}

/// A checksum stands in for cryptography. A lie changes a message's value and not this, so it shows unless the liar is
/// the only signer. The sender's own signature needs no field, since the channel says who sent a message.
type Signatures = u32;

fn sign(signers: &[Pid], value: &Datum) -> Option<Signatures> {
    let fnv1a = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    (!signers.is_empty()).then(|| format!("{}:{}", written(signers), value.to_json()).bytes().fold(0x811c_9dc5, fnv1a))
}

fn orders_of(state: &State, commander: Pid) -> impl Iterator<Item = &Datum> {
    state.orders.get(&commander).into_iter().flatten()
}

fn verdict<'a>(config: &'a SignedMessages, state: &'a State, commander: Pid) -> &'a Datum {
    orders_of(state, commander).exactly_one().unwrap_or(&config.default)
}

fn has_decided(config: &SignedMessages, state: &State) -> bool {
    state.round > config.m + 1
}

impl Algorithm for SignedMessages {
    type Input = Input;
    type State = State;
    type Message = Message;

    fn stored(&self, before: &State, _: Surroundings) -> State {
        before.clone()
    }

    fn handle(&self, state: &mut State, event: Event<Message>, node: &mut Node<Message>) {
        match event {
            Event::Round(round) => on_round(self, state, round as usize, node),
            Event::Message { from, message } => on_order(self, state, from, message, node),
            _ => {}
        }
    }

    fn view(&self, state: &State, around: Surroundings) -> View {
        if self.army.commander == Some(around.me) {
            return self.army.view_of_commander(around.me);
        }
        let exposed = state.orders.iter().filter(|(_, orders)| orders.len() > 1).map(|(commander, _)| *commander);
        let variables = vec![
            ("orders", Variable::Data(state.orders.values().flatten().cloned().collect())),
            ("exposed", Variable::Processes(exposed.collect())),
        ];
        View { variables, ..View::default() }
    }

    fn label(&self, Message::Order { path, value, .. }: &Message) -> String {
        format!("ORDER {path}:{}", listed([value]))
    }
}

options! {
    pub struct SignedMessages {
        /// how many traitors it must survive
        m: usize = Count { least: 0, most: MAX_PROCESSES as u64, default: Some(1) },
        /// who gives the order
        commander: Pid = Process { default: Pick::First },
        /// the possible orders; with no input, the commander gives the first
        values: Vec<Datum> = Values { default: &["attack", "retreat"] },
        /// what no order, or more than one, counts as
        default: Datum = Value,
        /// every general commands its own plan, and decides the majority of the plans
        everyone: bool = Flag { default: false },
    }
    derived from setting {
        army: Army = Army::new(setting, m, (!everyone).then_some(commander), &values)?,
    }
}

impl BuiltIn for SignedMessages {
    type Problem = Generals;
    const ID: &str = "signed-messages";
    const NAME: &str = "Signed messages";
    const SUMMARY: &str = "The Byzantine generals with signatures: an order can be withheld, but not altered.";
    const ASSUMES: &str = "Lock-step rounds, at most m traitors, and signatures that cannot be forged.";
    const SOURCE: &str = "Lamport, Shostak and Pease, The Byzantine generals problem (1982)";

    fn problem(&self) -> Generals {
        self.army.problem()
    }

    fn profile(&self) -> Profile {
        let (decide, cost) = match self.everyone {
            true => (DECIDE_AMONG_PLANS, "n(n-1) + n(n-1)(n-2) messages if all are loyal and m > 0"),
            false => (DECIDE, "(n-1) + (n-1)(n-2) messages if all are loyal and m > 0"),
        };
        Profile {
            rules: vec![COMMAND, CHECK, RELAY, decide],
            cost,
            formula: (self.m > 0).then(|| self.army.two_rounds()),
            timing: Timing::Rounds,
            // Only a majority of plans needs the loyal to outnumber the traitors.
            warning: outnumbered(self.army.plans.len(), self.m, 2).filter(|_| self.everyone),
            ..Profile::default()
        }
    }
}
