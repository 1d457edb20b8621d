//! A lesson made ready for a search, and a counterexample made into a lesson.

use std::sync::Arc;

use itertools::Itertools;
use toml::{Table, Value};

use super::save;
use crate::engine::{Command, Conditions, Engine, Setup, Strategy, Trace};
use crate::lesson::parse::workload;
use crate::lesson::{Diagnostic, Lesson, Marking, Origin};
use crate::model::Property;

impl Lesson {
    /// The start of a search: nothing happens by chance or unprompted, and traitors await their orders.
    pub fn bare_start(&self) -> Engine {
        let network = Conditions { loss: 0.0, duplication: 0.0, corruption: 0.0, ..self.setup.network.clone() };
        let mut setup = Setup { network, workload: self.setup.workload.clone().idle(), ..Setup::clone(&self.setup) };
        for strategy in setup.initial_states.iter_mut().filter_map(|beginning| beginning.traitor.as_mut()) {
            *strategy = Strategy::Manual;
        }
        Engine::new(Arc::new(setup), Trace::default())
    }

    /// Where a search of it begins, before any steps that it stages.
    pub fn search_start(&self) -> Engine {
        match self.scope.origin {
            Origin::Start => self.bare_start(),
            Origin::Steps => Engine::new(self.setup.clone(), Trace::default()),
        }
    }

    /// A lesson that plays these commands from [`Lesson::search_start`], and so breaks these properties.
    /// `outcome` is what it says at the end.
    pub fn counterexample_text(
        &self,
        commands: &[Command],
        broken: &[Property],
        outcome: &str,
    ) -> Result<String, Diagnostic> {
        let mut document = save::document(self);
        document.remove("beside");
        document.remove("challenge");
        document.remove(Marking::KEY);
        let what = if broken.is_empty() { "a schedule" } else { "a counterexample" };
        document.insert("title".into(), format!("{}: {what}", self.setup.spec.name).into());
        document.insert("summary".into(), outcome.into());
        document.insert("breaks".into(), broken.iter().map(ToString::to_string).collect_vec().into());
        document.insert("step".into(), steps(commands, outcome).into());
        if let Some(Value::Table(check)) = document.get_mut("check") {
            check.retain(|key, _| !["from", "inputs"].contains(&key));
        }
        match self.scope.origin {
            Origin::Start => remove_chance(&mut document),
            Origin::Steps => workload::state(&mut document, &self.setup.workload),
        }
        let mut with_workload = document.clone();
        if save::state_breaks(&mut with_workload, self)
            .is_ok_and(|breaks| broken.iter().all(|one| breaks.contains(one)))
        {
            return Ok(with_workload.to_string());
        }
        // The rest of the workload would come to the rescue, and no process is bound to make a request.
        workload::state(&mut document, &self.setup.workload.clone().idle());
        save::state_breaks(&mut document, self).map(|_| document.to_string())
    }
}

fn steps(commands: &[Command], outcome: &str) -> Vec<Table> {
    let step = |say: &str, actions: Vec<String>| {
        let actions = (!actions.is_empty()).then(|| ("do".to_string(), Value::from(actions)));
        Table::from_iter([("say".to_string(), say.into())].into_iter().chain(actions))
    };
    let opening = "A search found this schedule. Step through it, and watch where it leads.";
    vec![step(opening, commands.iter().map(ToString::to_string).collect()), step(outcome, Vec::new())]
}

fn remove_chance(document: &mut Table) {
    if let Some(Value::Table(network)) = document.get_mut("network") {
        network.retain(|key, _| !["loss", "duplication", "corruption"].contains(&key));
    }
    let processes = document.get_mut("process").and_then(Value::as_table_mut).into_iter().flatten();
    for strategy in processes.filter_map(|(_, process)| process.get_mut("traitor")) {
        *strategy = Strategy::Manual.to_string().into();
    }
}
