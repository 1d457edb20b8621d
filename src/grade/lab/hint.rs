//! A test's hint, and the causes that it fits.

use toml::Spanned;

use crate::lesson::{Cause, Flaw, Lesson};
use crate::model::{Property, words};

pub struct Hint {
    pub text: String,
    topics: Vec<Topic>,
}

/// What a run can get wrong, under the name that a lab file has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Topic {
    Expect,
    Messages,
    Contacts,
    MaxEvents,
    #[strum(to_string = "{0}")]
    Property(Property),
}

impl Topic {
    /// A hint is about the algorithm, which a program that fails never got to.
    pub fn of(cause: &Cause) -> Option<Topic> {
        Some(match cause {
            Cause::Program(_) => return None,
            Cause::Violation(property, _) => Topic::Property(*property),
            Cause::Expectation { .. } | Cause::Impossible { .. } => Topic::Expect,
            Cause::Endless(_) => Topic::MaxEvents,
            Cause::Cost { .. } => Topic::Messages,
            Cause::Contacts { .. } => Topic::Contacts,
        })
    }
}

impl Hint {
    /// With no `names`, the hint of a test that looks at messages is about those, and any other about the properties.
    pub fn read(text: &str, names: Option<&[Spanned<String>]>, lesson: &Lesson) -> Result<Hint, Flaw> {
        let properties = lesson.setup.spec.problem.properties.iter().copied().map(Topic::Property);
        let checks = [Topic::Expect, Topic::Messages, Topic::Contacts];
        let known = checks.into_iter().chain([Topic::MaxEvents]).chain(properties.clone());
        let pick = |name: &Spanned<String>| {
            let topic = words::pick("cause", name.get_ref(), known.clone(), Topic::to_string);
            topic.map_err(|mistake| Flaw { span: name.span(), mistake })
        };
        let topics = match names {
            Some(names) => names.iter().map(pick).collect::<Result<_, _>>()?,
            None if lesson.marking.as_ref().is_some_and(|marking| marking.looks_at_traffic()) => checks.to_vec(),
            None => properties.chain([Topic::Expect]).collect(),
        };
        Ok(Hint { text: words::clean_line(text), topics })
    }

    pub fn fits(&self, cause: &Cause) -> bool {
        Topic::of(cause).is_some_and(|topic| self.topics.contains(&topic))
    }
}
