//! What a test of a lab asks of a run besides its lesson. A replay carries it, and so is judged as the test was.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use itertools::Itertools;
use toml::{Spanned, Table, Value};

use crate::engine::{Cue, LoggedMessage, Timeline};
use crate::lesson::parse::file::{MarkingFile, Schedule};
use crate::lesson::parse::source::{At, Flaw};
use crate::lesson::parse::values;
use crate::lesson::{Cause, Lesson, Run};
use crate::model::words::Mistake;
use crate::model::{Pid, PidSet, Roster};

#[derive(Clone, Debug)]
pub struct Marking {
    /// A longer run fails.
    pub most_events: u32,
    /// How many messages a run sends, not counting those to oneself.
    pub messages: Option<RangeInclusive<u64>>,
    /// Whom each of these processes sends to, besides itself.
    pub contacts: BTreeMap<Pid, PidSet>,
    pub schedule: Schedule,
    pub(crate) failing_point: OnceLock<Option<FailingPoint>>,
}

/// The position on a timeline at which the test is seen to fail.
#[derive(Clone, Debug)]
pub struct FailingPoint {
    pub position: usize,
    pub cause: Cause,
}

impl MarkingFile {
    pub(crate) fn read(&self, roster: &Roster) -> Result<Marking, Flaw> {
        let marking = Marking::read(self.max_events, self.messages.as_ref(), &self.contacts, roster)?;
        Ok(Marking { schedule: self.schedule, ..marking })
    }
}

impl Marking {
    pub const KEY: &str = "marking";

    pub fn new(most_events: u32, schedule: Schedule) -> Marking {
        Marking { most_events, messages: None, contacts: BTreeMap::new(), schedule, failing_point: OnceLock::new() }
    }

    pub fn read<'a>(
        most_events: u32,
        messages: Option<&Spanned<Value>>,
        contacts: impl IntoIterator<Item = (&'a Spanned<String>, &'a Vec<u32>)>,
        roster: &Roster,
    ) -> Result<Marking, Flaw> {
        let contacts = contacts.into_iter().map(|(sender, recipients)| {
            let recipients: Result<PidSet, _> = recipients.iter().map(|id| roster.resolve(&format!("p{id}"))).collect();
            Ok::<_, Flaw>((roster.resolve(sender.get_ref()).at(sender)?, recipients.at(sender)?))
        });
        Ok(Marking {
            messages: messages.map(|messages| range(messages.get_ref()).at(messages)).transpose()?,
            contacts: contacts.try_collect()?,
            ..Marking::new(most_events, Schedule::Scripted)
        })
    }

    pub fn to_table(&self) -> Table {
        let ids = |group: &PidSet| Value::from(group.iter().map(|process| process.id().0).collect_vec());
        let contacts: Table = self.contacts.iter().map(|(sender, group)| (sender.to_string(), ids(group))).collect();
        let keys = [
            ("max-events", Some(self.most_events.into())),
            ("schedule", Value::try_from(self.schedule).ok()),
            ("messages", self.messages.as_ref().and_then(|range| Value::try_from([range.start(), range.end()]).ok())),
            ("contacts", (!contacts.is_empty()).then(|| contacts.into())),
        ];
        keys.into_iter().filter_map(|(key, value)| Some((key.to_string(), value?))).collect()
    }

    pub fn looks_at_traffic(&self) -> bool {
        self.messages.is_some() || !self.contacts.is_empty()
    }

    pub(crate) fn judge_traffic(&self, messages: impl Iterator<Item = LoggedMessage>) -> Option<Cause> {
        let messages = messages.filter(|message| message.from != message.to);
        let traffic = messages.sorted_by_key(|message| message.number).collect_vec();
        let stray = self.contacts.iter().find_map(|(&sender, expected)| {
            let mut own = traffic.iter().filter(|message| message.from == sender);
            let found: PidSet = own.clone().map(|message| message.to).collect();
            let first_stray = own.find(|message| !expected.contains(message.to)).cloned();
            (found != *expected).then(|| Cause::Contacts { sender, found, expected: expected.clone(), first_stray })
        });
        stray.or_else(|| {
            let allowed = self.messages.clone().filter(|range| !range.contains(&(traffic.len() as u64)))?;
            let first_extra = traffic.get(*allowed.end() as usize).cloned();
            Some(Cause::Cost { sent: traffic.len(), allowed, first_extra })
        })
    }
}

fn range(value: &Value) -> Result<RangeInclusive<u64>, Mistake> {
    let (least, most) = match value.as_array().map(Vec::as_slice) {
        Some([least, most]) => (least, most),
        _ => (value, value),
    };
    match (values::count(least), values::count(most)) {
        (Ok(least), Ok(most)) if least <= most => Ok(least..=most),
        _ => Err(Mistake::new("this is no number of messages", "write 6, or [6, 8] for a range")),
    }
}

impl Lesson {
    /// Whether the timeline is the run of a test, with no action of the user's in it.
    pub fn is_tested_on(&self, timeline: &Timeline) -> bool {
        let is_given = |cue: &Cue| matches!(cue, Cue::Given(_));
        self.marking.is_some() && timeline.current_branch() == 0 && !timeline.branches()[0].plan.iter().any(is_given)
    }

    /// Where the test fails on this timeline, whether or not it has got there yet.
    pub fn failing_point(&self, timeline: &Timeline) -> Option<&FailingPoint> {
        let marking = self.marking.as_ref().filter(|_| self.is_tested_on(timeline))?;
        let find = || {
            let (cause, mut walk) = (Run::of_test(self, marking, 0, None).cause?, self.timeline());
            while !cause.is_seen_on(&walk) && !walk.is_over() && walk.forward() {}
            Some(FailingPoint { position: walk.position(), cause })
        };
        marking.failing_point.get_or_init(find).as_ref()
    }
}
