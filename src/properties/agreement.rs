//! The judge of the problems in which each process decides once: consensus, generals and commit.

use itertools::Itertools;

use super::{Breach, Fact};
use crate::model::{Datum, Pid, Problem, Profile, Property, Roster, Tolerance, words};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Party {
    process: Pid,
    input: Datum,
    decision: Option<Datum>,
    up: bool,
    has_crashed: bool,
    has_omitted: bool,
    is_traitor: bool,
}

impl Party {
    fn is_correct(&self) -> bool {
        !(self.has_crashed || self.has_omitted || self.is_traitor)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Terms {
    Consensus(Tolerance),
    Generals {
        commander: Option<Pid>,
    },
    Commit {
        /// The coordinator, until it has started. A `start` by anyone else begins nothing.
        unstarted: Option<Pid>,
        /// Whether something has gone wrong that makes an abort reasonable.
        may_abort: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AgreementJudge {
    terms: Terms,
    /// By slot.
    parties: Vec<Party>,
}

impl AgreementJudge {
    pub fn new(problem: Problem, profile: &Profile, roster: &Roster) -> AgreementJudge {
        let party = |process: Pid| Party {
            process,
            input: profile.input(process),
            decision: None,
            up: true,
            has_crashed: false,
            has_omitted: false,
            is_traitor: false,
        };
        let parties: Vec<Party> = roster.iter().map(party).collect();
        let terms = match problem {
            Problem::Generals => Terms::Generals { commander: profile.commander },
            Problem::Commit => {
                Terms::Commit { unstarted: profile.starters.iter().next(), may_abort: objector(&parties).is_some() }
            }
            _ => Terms::Consensus(profile.tolerance),
        };
        AgreementJudge { terms, parties }
    }

    pub fn observe(&mut self, fact: Fact, breaches: &mut Vec<Breach>) {
        if let Terms::Commit { unstarted, may_abort } = &mut self.terms {
            match fact {
                Fact::Started(process) if *unstarted == Some(process) => *unstarted = None,
                Fact::TimedOut => *may_abort |= unstarted.is_some(),
                Fact::Crashed(_) | Fact::Omits(_) | Fact::Betrays(_) | Fact::Disturbed => *may_abort = true,
                _ => {}
            }
        }
        match fact {
            Fact::Decided { process, value } => self.decide(process, value, breaches),
            Fact::Crashed(process) => {
                let party = &mut self.parties[process.slot()];
                (party.up, party.has_crashed) = (false, true);
            }
            Fact::Recovered(process) => self.parties[process.slot()].up = true,
            Fact::Omits(process) => self.parties[process.slot()].has_omitted = true,
            Fact::Betrays(process) => self.parties[process.slot()].is_traitor = true,
            _ => {}
        }
    }

    fn decide(&mut self, process: Pid, value: Datum, breaches: &mut Vec<Breach>) {
        let earlier = self.parties[process.slot()].decision.replace(value.clone());
        let party = &self.parties[process.slot()];
        if party.is_traitor || earlier.as_ref() == Some(&value) {
            return;
        }
        let changed = earlier.map(|earlier| format!("{process} had decided {earlier}, and now decides {value}"));
        let one = Tolerance::Values(1);
        let accounts = match self.terms {
            Terms::Consensus(tolerance) => vec![
                (Property::Agreement, self.discord(party, tolerance, Party::is_correct)),
                (Property::UniformAgreement, self.discord(party, tolerance, |party| !party.is_traitor)),
                (Property::Validity, self.invention(party, &value, tolerance)),
                (Property::Integrity, changed),
            ],
            Terms::Generals { commander } => {
                let is_loyal_lieutenant = |party: &Party| party.is_correct() && Some(party.process) != commander;
                let order = commander.filter(|_| is_loyal_lieutenant(party));
                vec![
                    (Property::Agreement, self.discord(party, one, is_loyal_lieutenant)),
                    (Property::Obedience, order.and_then(|commander| self.defiance(process, &value, commander))),
                ]
            }
            Terms::Commit { may_abort, .. } => vec![
                (Property::UniformAgreement, self.discord(party, one, |party| !party.is_traitor)),
                (Property::Validity, self.wrong_outcome(process, &value, may_abort)),
                (Property::Integrity, changed),
            ],
        };
        breaches.extend(
            accounts.into_iter().filter_map(|(property, account)| Some(Breach { property, account: account? })),
        );
    }

    /// How the decisions of those who count differ by too much, now that `latest` has decided.
    fn discord(&self, latest: &Party, tolerance: Tolerance, counts: impl Fn(&Party) -> bool) -> Option<String> {
        let (process, value) = (latest.process, latest.decision.as_ref().filter(|_| counts(latest))?);
        let counted = self.parties.iter().filter(|party| counts(party));
        let mut decisions = counted.filter_map(|party| Some((party, party.decision.as_ref()?)));
        match tolerance {
            Tolerance::Values(1) => {
                let (other, theirs) = decisions.find(|(_, theirs)| *theirs != value)?;
                let fate = if other.has_crashed { " before it crashed" } else { "" };
                Some(format!("{process} decides {value}, but {} decided {theirs}{fate}", other.process))
            }
            Tolerance::Values(most) => {
                let values = decisions.map(|(_, value)| value).sorted().dedup().collect_vec();
                let count = values.len();
                (count > most).then(|| format!("{count} values are decided ({}), and k is {most}", words::list(values)))
            }
            Tolerance::Within(epsilon) => {
                let (other, theirs) = decisions.find(|(_, theirs)| !are_close(value, theirs, epsilon.0))?;
                Some(format!("{process} decides {value} and {} {theirs}: over {epsilon} apart", other.process))
            }
        }
    }

    fn invention(&self, party: &Party, value: &Datum, tolerance: Tolerance) -> Option<String> {
        let process = party.process;
        if let Tolerance::Values(_) = tolerance {
            let is_an_input = self.parties.iter().any(|party| party.input == *value);
            return (!is_an_input).then(|| format!("{process} decides {value}, which is nobody's input"));
        }
        let inputs = self.parties.iter().filter(|party| party.is_correct()).map(|party| &party.input);
        let (least, most) = inputs.minmax().into_option().filter(|_| party.is_correct())?;
        (!(least..=most).contains(&value))
            .then(|| format!("{process} decides {value}, but the correct inputs run from {least} to {most}"))
    }

    fn defiance(&self, lieutenant: Pid, value: &Datum, commander: Pid) -> Option<String> {
        let commander = &self.parties[commander.slot()];
        (commander.is_correct() && commander.input != *value).then(|| {
            format!("{lieutenant} decides {value}, but loyal {} ordered {}", commander.process, commander.input)
        })
    }

    fn wrong_outcome(&self, process: Pid, value: &Datum, may_abort: bool) -> Option<String> {
        if *value == Datum::text("commit") {
            objector(&self.parties).map(|objector| format!("{process} commits, though {objector} votes no"))
        } else if *value == Datum::text("abort") {
            (!may_abort).then(|| format!("{process} aborts, though all vote yes and nothing went wrong"))
        } else {
            Some(format!("{process} decides {value}, which is neither commit nor abort"))
        }
    }

    fn undecided(&self) -> impl Iterator<Item = &Party> {
        let commander = if let Terms::Generals { commander } = self.terms { commander } else { None };
        let is_expected = move |party: &&Party| party.up && !party.is_traitor && Some(party.process) != commander;
        self.parties.iter().filter(is_expected).filter(|party| party.decision.is_none())
    }

    /// Unlike termination, this waits for those who omit too.
    pub fn awaits_decision(&self) -> bool {
        self.undecided().next().is_some()
    }

    pub fn is_owed(&self) -> bool {
        self.undecided().any(|party| !party.has_omitted)
    }

    pub fn debt(&self) -> Option<Breach> {
        let late =
            self.undecided().filter(|party| !party.has_omitted).map(|party| party.process).sorted().collect_vec();
        let verb = if late.len() == 1 { "has" } else { "have" };
        (!late.is_empty()).then(|| Breach {
            property: Property::Termination,
            account: format!("{} {verb} not decided", words::processes(late)),
        })
    }

    pub fn decision(&self, process: Pid) -> Option<&Datum> {
        self.parties[process.slot()].decision.as_ref()
    }
}

fn objector(parties: &[Party]) -> Option<Pid> {
    parties.iter().find(|party| party.input != Datum::text("yes")).map(|party| party.process)
}

fn are_close(a: &Datum, b: &Datum, epsilon: f64) -> bool {
    // Rounding may leave two values a hair more than epsilon apart.
    let near = |(a, b): (f64, f64)| (a - b).abs() <= epsilon + 4.0 * f64::EPSILON * a.abs().max(b.abs());
    a == b || a.as_number().zip(b.as_number()).is_some_and(near)
}
