//! What a program says of itself, in its reply to `init`.

use serde::Deserialize;
use serde_json::Value;

use super::cost::Cost;
use super::names;
use crate::model::words::{self, Mistake};
use crate::model::{Rule, Timer};

const MOST_RULES: usize = 64;
const MOST_TIMERS: usize = 16;
const MOST_CHARS: usize = 300;

#[derive(Clone, Debug, Default)]
pub struct About {
    pub name: Option<&'static str>,
    pub summary: Option<&'static str>,
    pub rules: Vec<Rule>,
    pub cost: Option<Cost>,
    pub heavy_cost: Option<Cost>,
    /// Those that are not plain time-outs.
    pub timers: Vec<Timer>,
    pub needs_fifo: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    name: Option<String>,
    summary: Option<String>,
    rules: Vec<(String, String)>,
    cost: Option<String>,
    heavy_cost: Option<String>,
    periods: Vec<String>,
    drawn: Vec<String>,
    needs_fifo: bool,
}

impl About {
    pub fn read(value: Value) -> Result<About, Mistake> {
        let written: Written = serde_json::from_value(value).map_err(|error| {
            let cause = format!("`about` cannot be read: {}", words::shorten(&error.to_string(), MOST_CHARS));
            Mistake::new(cause, "give the name, the summary, each cost and both parts of each rule as a text")
        })?;
        if written.rules.len() > MOST_RULES || written.periods.len().max(written.drawn.len()) > MOST_TIMERS {
            let cause =
                format!("a program has at most {MOST_RULES} rules, and {MOST_TIMERS} periods or drawn time-outs");
            return Err(Mistake::new(cause, "merge some"));
        }
        let lasting = |text: &str, most| words::intern(&words::shorten(&words::clean_line(text), most));
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let cost = |text| given(text).map(|text| Cost::parse(&text)).transpose();
        let rule = |(when, then): &(String, String)| Rule::new(lasting(when, MOST_CHARS), lasting(then, MOST_CHARS));
        let name = |name: &String| lasting(name, names::MOST_CHARS);
        let periods = written.periods.iter().map(name).map(Timer::period);
        Ok(About {
            name: given(written.name).map(|name| lasting(&name, names::MOST_CHARS)),
            summary: given(written.summary).map(|summary| lasting(&summary, MOST_CHARS)),
            rules: written.rules.iter().map(rule).collect(),
            cost: cost(written.cost)?,
            heavy_cost: cost(written.heavy_cost)?,
            timers: periods.chain(written.drawn.iter().map(name).map(Timer::drawn)).collect(),
            needs_fifo: written.needs_fifo,
        })
    }
}
