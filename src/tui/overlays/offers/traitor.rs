//! What the menus offer for traitors and their lies.

use strum::VariantArray;

use super::{offer, others, submenu, typed};
use crate::engine::{Action, Engine, Envelope, Selector, Strategy};
use crate::model::{Datum, Pid};
use crate::tui::overlays::menu::{Choice, Item, Menu, Wording};
use crate::tui::player::PendingMessage;

pub fn strategies(engine: &Engine, process: Pid) -> Option<Item> {
    let is_open = |&strategy: &Strategy| {
        strategy.check(engine.setup().problem.values()).is_ok() && engine.health().strategy(process) != Some(strategy)
    };
    let strategies = Strategy::VARIANTS.iter().copied().filter(is_open);
    let turn = |strategy: Strategy| offer(engine, Action::Traitor(process, strategy), strategy.meaning());
    submenu(format!("traitor {process} "), "it turns Byzantine", strategies.filter_map(turn))
}

/// `None` if the process is loyal, or down.
pub fn forgeries(engine: &Engine, process: Pid) -> Option<Item> {
    engine.health().strategy(process).filter(|_| engine.health().is_up(process))?;
    let recipients = others(engine, process).filter(|&other| engine.setup().topology.linked(process, other));
    let starts = recipients.map(|other| typed(format!("forge {process}->{other} "), "type its kind and fields"));
    submenu(format!("forge {process}->"), "the traitor makes up a message", starts)
}

/// `None` if the sender is loyal.
pub fn lies(engine: &Engine, message: &Envelope) -> Option<Item> {
    engine.health().strategy(message.key.from)?;
    let ready = falsehoods(engine, message).into_iter().filter_map(|(_, lie)| offer(engine, lie, ""));
    let label = format!("lie m{} ", message.key.number);
    submenu(label, "the traitor says something else", ready.chain(free_lies(engine, message)))
}

/// Each of the algorithm's values but the one that the message has, with the action that says it.
fn falsehoods(engine: &Engine, message: &Envelope) -> Vec<(Datum, Action)> {
    let Some((field, truth)) = engine.claim(message.key) else { return Vec::new() };
    let lie = |value: &Datum| {
        let message = Selector::Number(message.key.number);
        (value.clone(), Action::Lie { message, field: field.clone(), value: value.to_string() })
    };
    engine.setup().problem.values().iter().filter(|&value| *value != truth).map(lie).collect()
}

/// The field that the message asserts or, with none, every field.
fn free_lies(engine: &Engine, message: &Envelope) -> Vec<Item> {
    let claimed = engine.claim(message.key).map(|(field, _)| field);
    let fields = engine.fields(message).into_iter();
    let open = fields.filter(|(field, _)| claimed.as_ref().is_none_or(|claimed| claimed == field));
    open.map(|(field, _)| typed(format!("lie m{} {field}=", message.key.number), "type any value")).collect()
}

/// What a traitor that is played by hand can make of one message.
pub fn wordings(engine: &Engine, pending: PendingMessage) -> Option<Menu> {
    let message = engine.in_flight().find(|message| message.key.number == pending.message)?;
    let logged = engine.logged(message);
    let item = |label: String, about: String, wording| Item::new(label, about, Choice::Word(pending, wording));
    let by_action = |label, action: Action| item(label, action.to_string(), Wording::Other(action.into()));
    let truth = engine.claim(message.key).map_or("as it is".to_string(), |(_, truth)| truth.to_string());
    let mut items = vec![item(truth, "the truth".into(), Wording::Truth)];
    items.extend(falsehoods(engine, message).into_iter().map(|(value, lie)| by_action(value.to_string(), lie)));
    items.push(by_action("nothing".into(), Action::Drop(Selector::Number(logged.number))));
    items.extend(free_lies(engine, message));
    items.push(item("truth from now on".into(), "stop asking".into(), Wording::AlwaysTruth));
    let title = format!("You are {}: what do you tell {}?", logged.from, logged.to);
    Some(Menu { facts: format!("A loyal {} would send {}.", logged.from, logged.label), ..Menu::new(title, items) })
}
