//! Carries out the actions that take no time.

use super::precondition::Preconditions;
use crate::engine::faults::corrupt::{Forger, Forgery};
use crate::engine::faults::forge::forge;
use crate::engine::semantics::step::step;
use crate::engine::{Action, Engine, MessageKey, RecordKind, Side, Trigger};
use crate::model::words::Mistake;
use crate::model::{Rule, Ticks};

impl Engine {
    /// Whether the action would be accepted now. It may still be refused for its values.
    pub fn allows(&self, action: &Action) -> bool {
        Preconditions { engine: self }.move_for(action).is_ok()
    }

    /// Changes nothing if it refuses.
    pub(crate) fn act(&mut self, action: &Action) -> Result<(), Mistake> {
        match (Preconditions { engine: self }.move_for(action)?, action) {
            (Some(next), _) => {
                self.log_lasting_fault(action);
                step(self, next);
            }
            (None, Action::Delay(message, ticks)) => self.delay(message.find(self)?, *ticks)?,
            (None, Action::Corrupt { message, field, value }) => {
                Forger { message: message.find(self)?, forgery: Forgery::Corruption, engine: self }
                    .rewrite_as_typed(field, value)?
            }
            (None, Action::Lie { message, field, value }) => {
                Forger { message: message.find(self)?, forgery: Forgery::Lie, engine: self }.lie(field, value)?
            }
            (None, Action::Traitor(process, strategy)) => {
                self.log_lasting_fault(action);
                self.turn_traitor(*process, *strategy);
            }
            (None, Action::Forge { from, to, kind, fields }) => forge(self, (*from, *to), kind, fields)?,
            (None, Action::Choose(process, pick)) => {
                self.log_lasting_fault(action);
                self.choices.queue(*process, *pick);
            }
            (None, Action::Loop) => self.open_cycle(),
            (None, _) => {}
        }
        if let (Action::Tell(_, told), Some(call)) = (action, self.trace.last_call()) {
            call.trigger = Trigger::Tell(told.to_string());
            call.reason.rules = call.reason.rules.iter().copied().chain([Rule::CARRY]).collect();
        }
        Ok(())
    }

    fn delay(&mut self, message: MessageKey, ticks: Ticks) -> Result<(), Mistake> {
        let sent = self.network.get(message).sent;
        if sent + ticks < self.now {
            let cause = format!("m{} was sent at t={sent}, and t={} is past", message.number, sent + ticks);
            return Err(Mistake::new(cause, format!("give it a delay of {} or more", self.now - sent)));
        }
        let due = self.network.reschedule(message, sent + ticks);
        self.log_fault_on(message, |_| format!("is delayed: it will arrive at t={due}"));
        Ok(())
    }

    /// The other faults are logged by what they do to a process or a message.
    fn log_lasting_fault(&mut self, action: &Action) {
        let (effect, touches) = match action {
            Action::Partition(_) => ("messages that fall due across it are lost".to_string(), vec![]),
            Action::Cut(from, to) => ("messages that fall due on that link are lost".to_string(), vec![*from, *to]),
            Action::Choose(process, pick) => (format!("{process} will pick item {pick}"), vec![*process]),
            Action::Heal => ("every link works again".to_string(), vec![]),
            Action::Omit { process, side: Side::None, .. } => (format!("{process} loses no more"), vec![*process]),
            Action::Omit { process, .. } => (format!("{process} silently loses those messages"), vec![*process]),
            Action::Suspect(process, other) => (format!("{process} believes {other} dead"), vec![*process]),
            Action::Traitor(process, strategy) => (format!("{process} {}", strategy.meaning()), vec![*process]),
            _ => return,
        };
        self.log(|_| RecordKind::fault(action.to_string(), effect, touches));
    }
}
