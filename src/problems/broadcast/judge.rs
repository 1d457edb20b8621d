//! The judge of broadcast.
//!
//! A delivery names a value and no sender, so equal values are counted, and never matched one to one.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::tally::Tally;
use super::{AGREEMENT, CAUSAL_ORDER, CONSISTENCY, Chart, DELIVERY, FIFO_ORDER, INTEGRITY, Input, UNIFORM_AGREEMENT};
use crate::model::*;
use crate::problems::grouped_by_result;

/// What one process and the judge remember of one broadcast.
const BROADCAST_BYTES: usize = 192;

/// The best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Conduct {
    Correct,
    Faulty,
    Traitor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Member {
    process: Pid,
    conduct: Conduct,
    sent: Tally,
    /// For each of its broadcasts, how many values it had delivered by then.
    pasts: Vec<usize>,
    /// What tells apart the further broadcasts that it has made up, as a traitor.
    forged: BTreeSet<Datum>,
    delivered: Tally,
    /// By slot.
    covers: Vec<Cover>,
}

/// How many of the first values that another has broadcast, and has delivered, a process has delivered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Cover {
    sent: usize,
    delivered: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DeliveryJudge {
    /// By slot.
    members: Vec<Member>,
    /// For each value, its senders, each with its place among that one's broadcasts.
    broadcasts: BTreeMap<Datum, BTreeSet<(Pid, usize)>>,
    /// Whether anything has been delivered that no loyal process broadcast. Until then, nothing can be inconsistent.
    has_strays: bool,
    chart: Chart,
}

impl DeliveryJudge {
    pub fn new(roster: &Roster, chart: Chart) -> DeliveryJudge {
        let member = |process| Member {
            process,
            conduct: Conduct::Correct,
            sent: Tally::default(),
            pasts: Vec::new(),
            forged: BTreeSet::new(),
            delivered: Tally::default(),
            covers: vec![Cover::default(); roster.len()],
        };
        let members = roster.iter().map(member).collect();
        DeliveryJudge { members, broadcasts: BTreeMap::new(), has_strays: false, chart }
    }

    fn broadcast(&mut self, process: Pid, value: Datum) {
        let sender = &mut self.members[process.slot()];
        self.broadcasts.entry(value.clone()).or_default().insert((process, sender.sent.len()));
        sender.pasts.push(sender.delivered.len());
        sender.sent.push(value);
        self.update_covers(process);
    }

    /// A made-up message may start a broadcast of the traitor's own, unless it is passed off as another sender's.
    fn forge(&mut self, traitor: Pid, message: &Datum) {
        if message.field("sender").is_none_or(|sender| sender.as_number() == Some(traitor.id().0.into())) {
            self.members[traitor.slot()].forged.insert(message.field("number").unwrap_or(message).clone());
        }
    }

    fn deliver(&mut self, process: Pid, value: &Datum, violations: &mut Vec<Violation>) {
        self.members[process.slot()].delivered.push(value.clone());
        let member = &self.members[process.slot()];
        self.has_strays |= member.delivered.count(value) > self.senders(value, Conduct::Faulty);
        if member.conduct != Conduct::Traitor {
            violations.extend(self.invention(member, value));
            violations.extend(self.inconsistency(member, value));
            violations
                .extend([FIFO_ORDER, CAUSAL_ORDER].map(|order| self.haste(member, value, order)).into_iter().flatten());
        }
        self.update_covers(process);
    }

    fn update_covers(&mut self, changed: Pid) {
        for (one, other) in (0..self.members.len()).flat_map(|slot| [(slot, changed.slot()), (changed.slot(), slot)]) {
            let (Member { delivered, covers, .. }, theirs) = (&self.members[one], &self.members[other]);
            self.members[one].covers[other] = Cover {
                sent: delivered.covers(&theirs.sent, covers[other].sent),
                delivered: delivered.covers(&theirs.delivered, covers[other].delivered),
            };
        }
    }

    /// Those that have behaved no worse than that.
    fn members(&self, worst: Conduct) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(move |member| member.conduct <= worst)
    }

    /// How often processes that have behaved no worse than that have broadcast the value.
    fn senders(&self, value: &Datum, worst: Conduct) -> usize {
        let senders = self.broadcasts.get(value).into_iter().flatten();
        senders.filter(|(sender, _)| self.members[sender.slot()].conduct <= worst).count()
    }

    /// Each may be delivered as any one value.
    fn traitors_broadcasts(&self) -> usize {
        let made = |traitor: &Member| {
            let numbers = (1..=traitor.sent.len()).map(|number| Datum::number(number as f64));
            numbers.chain(traitor.forged.iter().cloned()).unique().count()
        };
        self.members.iter().filter(|member| member.conduct == Conduct::Traitor).map(made).sum()
    }

    /// Whether no loyal process's broadcast accounts for that occurrence of the value.
    fn is_stray(&self, (value, occurrence): (&Datum, usize)) -> bool {
        occurrence > self.senders(value, Conduct::Faulty)
    }

    fn invention(&self, member: &Member, value: &Datum) -> Option<Violation> {
        let (process, count) = (member.process, member.delivered.count(value));
        let strays = || member.delivered.numbered().filter(|&one| self.is_stray(one)).count();
        (self.is_stray((value, count)) && strays() > self.traitors_broadcasts()).then(|| {
            INTEGRITY.violation(match self.traitors_broadcasts() {
                _ if count > 1 => format!("{process} delivers {value} once too often"),
                0 => format!("{process} delivers {value} though nobody broadcast it"),
                _ => format!("{process} delivers {value}, which is one value more than was broadcast"),
            })
        })
    }

    /// Two processes differ on some broadcast if each has a value that the other lacks, and together they have more
    /// values than there were broadcasts. That goes for all the broadcasts, and for the traitors' alone.
    fn inconsistency(&self, member: &Member, value: &Datum) -> Option<Violation> {
        if !self.has_strays || member.conduct != Conduct::Correct {
            return None;
        }
        let (latest, of_traitors) = ((value, member.delivered.count(value)), self.traitors_broadcasts());
        let of_all = of_traitors + self.members(Conduct::Faulty).map(|member| member.sent.len()).sum::<usize>();
        let rival = |other: &Member, counts: &dyn Fn((&Datum, usize)) -> bool, room: usize| {
            let is_lacking = |one: &Member, (value, occurrence)| one.delivered.count(value) < occurrence;
            let theirs = other.delivered.numbered().filter(|&one| counts(one) && is_lacking(member, one)).collect_vec();
            let own = member.delivered.numbered().filter(|&one| counts(one)).count();
            let differ = room > 0 && own + theirs.len() > room && counts(latest) && is_lacking(other, latest);
            theirs.last().filter(|_| differ).map(|(value, _)| value.to_string())
        };
        self.members(Conduct::Correct).find_map(|other| {
            let theirs =
                rival(other, &|one| self.is_stray(one), of_traitors).or_else(|| rival(other, &|_| true, of_all))?;
            let account = format!("{} delivers {value} where {} delivered {theirs}", member.process, other.process);
            Some(CONSISTENCY.violation(account))
        })
    }

    /// Objects if it has delivered the value more often than there are broadcasts of it whose turn has come.
    fn haste(&self, member: &Member, value: &Datum, order: Property) -> Option<Violation> {
        let broadcasts = self.broadcasts.get(value)?;
        let spare = broadcasts.len().checked_sub(member.delivered.count(value))?;
        let overtaken = |&(sender, place): &(Pid, usize)| {
            let (cover, sender) = (member.covers[sender.slot()], &self.members[sender.slot()]);
            match sender.conduct {
                Conduct::Traitor => None,
                _ if cover.sent < place => Some((&sender.sent.values[cover.sent], sender.process, "broadcast")),
                _ if order == CAUSAL_ORDER && cover.delivered < sender.pasts[place] => {
                    Some((&sender.delivered.values[cover.delivered], sender.process, "delivered"))
                }
                _ => None,
            }
        };
        let (earlier, sender, deed) = broadcasts.iter().filter_map(overtaken).nth(spare)?;
        let process = member.process;
        Some(order.violation(format!(
            "{process} delivers {value} without {earlier}, which {sender} {deed} before it broadcast {value}"
        )))
    }

    fn undelivered(&self) -> Option<(Pid, &Datum, Pid)> {
        self.broadcasts.iter().find_map(|(value, senders)| {
            let owed = self.senders(value, Conduct::Correct);
            let short = self.members(Conduct::Correct).find(|member| member.delivered.count(value) < owed)?;
            let is_correct = |sender: &Pid| self.members[sender.slot()].conduct == Conduct::Correct;
            Some((short.process, value, senders.iter().map(|&(sender, _)| sender).find(is_correct)?))
        })
    }

    /// A correct process, a value that it lacks, and one that has behaved no worse than that and has delivered it.
    fn unshared(&self, worst: Conduct) -> Option<(Pid, &Datum, Pid)> {
        self.members(Conduct::Correct).cartesian_product(self.members(worst)).find_map(|(member, other)| {
            let value = other.delivered.values.get(member.covers[other.process.slot()].delivered)?;
            Some((member.process, value, other.process))
        })
    }

    fn worsen(&mut self, process: Pid, conduct: Conduct) {
        let member = &mut self.members[process.slot()];
        member.conduct = member.conduct.max(conduct);
        self.has_strays |= conduct == Conduct::Traitor;
    }

    /// As much of what it delivered as any screen can show.
    fn listed(&self, process: Pid) -> String {
        const MOST_VALUES: usize = 500;
        self.members[process.slot()].delivered.values.iter().take(MOST_VALUES).join(" ")
    }
}

impl Judge for DeliveryJudge {
    fn observe(&mut self, fact: &Fact, violations: &mut Vec<Violation>) {
        match fact {
            Fact::Invoked { process, invocation, .. } => {
                let Input::Broadcast(value) = invocation.clone().into();
                self.broadcast(*process, value);
            }
            Fact::Output { process, output } => self.deliver(*process, &output.value, violations),
            Fact::Crashed(process) | Fact::Omits(process) => self.worsen(*process, Conduct::Faulty),
            Fact::Betrays(process) => self.worsen(*process, Conduct::Traitor),
            Fact::Forged { from, message } => self.forge(*from, message),
            _ => {}
        }
    }

    fn debts(&self) -> Vec<Violation> {
        let delivery = self.undelivered().map(|(process, value, sender)| {
            DELIVERY.violation(format!("{process} has not delivered {value}, which {sender} broadcast"))
        });
        let agreement = |(property, worst): (Property, Conduct)| {
            let (process, value, other) = self.unshared(worst)?;
            Some(property.violation(format!("{process} has not delivered {value}, though {other} has")))
        };
        let agreements = [(AGREEMENT, Conduct::Correct), (UNIFORM_AGREEMENT, Conduct::Faulty)];
        delivery.into_iter().chain(agreements.into_iter().filter_map(agreement)).collect()
    }

    fn is_owed(&self) -> bool {
        self.unshared(Conduct::Faulty).is_some() || self.undelivered().is_some()
    }

    /// Rounds end with a silent one, whoever is still left out.
    fn awaits_round(&self) -> bool {
        false
    }

    fn bytes(&self) -> usize {
        self.members.iter().map(|member| member.sent.len()).sum::<usize>() * self.members.len() * BROADCAST_BYTES
    }
}

impl Results for DeliveryJudge {
    fn fields(&self, process: Pid) -> Vec<(&'static str, Datum)> {
        vec![("delivered", Datum::List(self.members[process.slot()].delivered.values.clone()))]
    }

    fn columns(&self, process: Pid) -> Vec<(&'static str, String)> {
        vec![("delivered", self.listed(process))]
    }

    fn captions(&self, process: Pid, role: Option<&str>) -> Vec<String> {
        let delivered = &self.members[process.slot()].delivered;
        let Some(last) = delivered.values.last() else { return role.map(str::to_string).into_iter().collect() };
        let (all, count) = (self.listed(process), words::count(delivered.len(), "value"));
        vec![format!("⇒ {all}"), format!("⇒ …{last}"), format!("⇒ {count}")]
    }

    fn figure(&self, scene: &Scene) -> Option<Figure> {
        (self.chart == Chart::Spread).then(|| super::spread::figure(scene))
    }

    fn summary(&self, ending: &Ending) -> Option<(&'static str, String)> {
        let (listed, clause) =
            (|one| words::shorten(&self.listed(one), 60), |list, group| format!("[{list}] at {group}"));
        Some(("delivered", grouped_by_result(ending.live.iter(), listed, clause)))
    }
}
