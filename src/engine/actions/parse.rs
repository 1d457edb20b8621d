//! Reads an action as people type it.

use std::ops::RangeInclusive;

use strum::VariantArray;

use crate::engine::{Action, Command, MAX_NUMBER, MAX_TICKS, Selector, Setup, Side, Strategy, Verb};
use crate::model::words::{self, Mistake};
use crate::model::{Datum, Invocation, Operation, ParameterKind, Pid, PidSet};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Arrow,
    Bar,
    Equals,
}

const SYMBOLS: [(&str, Token); 4] =
    [("->", Token::Arrow), ("→", Token::Arrow), ("|", Token::Bar), ("=", Token::Equals)];

fn is_gap(c: char) -> bool {
    c.is_whitespace() || c == ','
}

fn symbol_at(text: &str) -> Option<(Token<'static>, &str)> {
    SYMBOLS.iter().find_map(|&(symbol, token)| Some((token, text.strip_prefix(symbol)?)))
}

/// The first token of a text that starts with one, and what follows it.
fn split_token(text: &str) -> Result<(Token<'_>, &str), Mistake> {
    let unclosed = |closer| Mistake::new(format!("a closing {closer} is missing"), "add it");
    if let Some(found) = symbol_at(text) {
        return Ok(found);
    }
    let (word, rest) = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split_once(quote).ok_or_else(|| unclosed(quote))?,
        Some('[') => text.split_at(end_of_group(text, *b"[]").ok_or_else(|| unclosed(']'))?),
        Some('{') if let Some(end) = end_of_group(text, *b"{}") => text.split_at(end),
        _ => {
            let end = text.char_indices().find(|&(place, c)| is_gap(c) || symbol_at(&text[place..]).is_some());
            text.split_at(end.map_or(text.len(), |(place, _)| place))
        }
    };
    if word.contains('"') && word.contains('\'') {
        return Err(Mistake::new(format!("`{word}` has both kinds of quote in it"), "keep to one kind"));
    }
    Ok((Token::Word(word), rest))
}

/// Just past the bracket that closes the one that the text starts with.
fn end_of_group(text: &str, [open, close]: [u8; 2]) -> Option<usize> {
    let mut depth = 0;
    let last = text.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    });
    last.map(|last| last + 1)
}

fn tokens(mut text: &str) -> Result<Vec<Token<'_>>, Mistake> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start_matches(is_gap);
        if text.is_empty() {
            return Ok(tokens);
        }
        let (token, rest) = split_token(text)?;
        tokens.push(token);
        text = rest;
    }
}

impl Command {
    pub fn parse(text: &str, setup: &Setup) -> Result<Command, Mistake> {
        let text = words::clean_line(text);
        let tokens = tokens(&text)?;
        let (rest, name) = match tokens.as_slice() {
            [rest @ .., Token::Word(keyword), Token::Word(name)] if words::same(keyword, "as") => (rest, Some(*name)),
            all => (all, None),
        };
        let mut parser = Parser { rest, setup, form: "at T ACTION".into() };
        let at = parser.keyword("at").then(|| parser.number("a time", MAX_TICKS)).transpose()?;
        let action = parser.action()?;
        if let Some(name) = name {
            check_name(name, action.verb())?;
        }
        Ok(Command { at, action, name: name.map(str::to_string) })
    }
}

fn json_or_text(word: &str) -> Datum {
    serde_json::from_str(word).map_or_else(|_| Datum::text(word), |value| Datum::from_json(value).cleaned())
}

fn check_name(name: &str, verb: Verb) -> Result<(), Mistake> {
    if !verb.makes_event() {
        return Err(Mistake::new(format!("`{verb}` makes no single event to name"), format!("remove `as {name}`")));
    }
    if name.is_empty() || name.contains('.') {
        return Err(Mistake::new(format!("`{name}` cannot name an event"), "use a name with no dot in it"));
    }
    Ok(())
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    setup: &'a Setup,
    /// The form of what is being read, for the remedy of a mistake.
    form: String,
}

impl<'a> Parser<'a> {
    fn action(&mut self) -> Result<Action, Mistake> {
        let Some(word) = self.optional_word() else {
            return Err(Mistake::new("an action is missing", "write one, such as `step` or `crash p1`"));
        };
        let Some(verb) = Verb::of(self.setup).find(|verb| words::same(verb.name(), word)) else {
            let verb = words::pick("action", word, Verb::all(), |verb| verb.name())?;
            let cause = format!("`{verb}` means nothing to {}", self.setup.spec.id);
            return Err(Mistake::new(cause, format!("its actions are {}", words::list(Verb::of(self.setup)))));
        };
        self.form = verb.usage().0;
        let action = self.arguments(verb)?;
        match self.rest {
            [] => Ok(action),
            _ => Err(self.expected("nothing more")),
        }
    }

    fn arguments(&mut self, verb: Verb) -> Result<Action, Mistake> {
        Ok(match verb {
            Verb::Invoke(operation) => Action::Invoke(self.process()?, self.invocation(operation)?),
            Verb::Choose => Action::Choose(self.process()?, self.number("an item's place", u32::MAX.into())? as usize),
            Verb::Forge => {
                let (from, to, kind) = (self.sender()?, self.process()?, self.word("a kind of message")?.to_string());
                Action::Forge { from, to, kind, fields: self.assignments()? }
            }
            Verb::Round => Action::Round,
            Verb::Loop => Action::Loop,
            Verb::Traitor => Action::Traitor(self.process()?, self.strategy()?),
            Verb::Lie => self.rewriting().map(|(message, field, value)| Action::Lie { message, field, value })?,
            Verb::Tell => Action::Tell(self.sender()?, self.some_processes()?),
            Verb::Event => Action::Event(self.process()?),
            Verb::Deliver => Action::Deliver(self.selector()?),
            Verb::Timeout => Action::Timeout(self.process()?, self.optional_word().map(str::to_string)),
            Verb::Delay => Action::Delay(self.selector()?, self.number("a number of ticks", MAX_TICKS)?),
            Verb::Step => Action::Step(self.optional_number("a number of events", MAX_NUMBER)?.unwrap_or(1)),
            Verb::Wait => Action::Wait(self.number("a number of ticks", MAX_TICKS)?),
            Verb::Settle => Action::Settle(self.optional_number("a number of ticks", MAX_TICKS)?),
            Verb::Crash => Action::Crash { process: self.process()?, reaching: self.reaching()? },
            Verb::Recover => Action::Recover(self.process()?),
            Verb::Drop => Action::Drop(self.selector()?),
            Verb::Duplicate => Action::Duplicate(self.selector()?),
            Verb::Corrupt => {
                self.rewriting().map(|(message, field, value)| Action::Corrupt { message, field, value })?
            }
            Verb::Partition => self.partition()?,
            Verb::Cut => Action::Cut(self.sender()?, self.process()?),
            Verb::Heal => Action::Heal,
            Verb::Omit => {
                let (process, word) = (self.process()?, self.word("send, receive, both or none")?);
                let side = words::pick("kind of omission", word, Side::VARIANTS.iter().copied(), Side::to_string)?;
                Action::Omit { process, side, peers: self.processes()? }
            }
            Verb::Miss => Action::Miss(self.process()?, self.selector()?),
            Verb::Suspect => Action::Suspect(self.process()?, self.process()?),
        })
    }

    fn invocation(&mut self, operation: &'static Operation) -> Result<Invocation, Mistake> {
        let parameters = operation.parameters.iter().enumerate();
        let keyed = parameters.clone().filter(|(_, parameter)| parameter.kind.is_keyed());
        let mut values = vec![Datum::Nothing; operation.parameters.len()];
        for (place, parameter) in parameters {
            values[place] = match parameter.kind {
                ParameterKind::Value => Datum::typed(self.word("a value")?),
                ParameterKind::Word => Datum::text(self.word("a name")?),
                ParameterKind::Json => self.optional_word().map(json_or_text).unwrap_or_default(),
                ParameterKind::Amount => Datum::number(self.number_within("an amount", 1..=MAX_NUMBER)? as f64),
                ParameterKind::Recipient if !self.symbol(Token::Arrow) => return Err(self.expected("`->`")),
                ParameterKind::Recipient => Datum::Process(self.process()?.id()),
                ParameterKind::Neighbours => {
                    Datum::list(self.some_processes()?.iter().map(|process| Datum::Process(process.id())))
                }
                ParameterKind::Name | ParameterKind::Stamp | ParameterKind::Count => continue,
            };
        }
        while keyed.clone().next().is_some()
            && let Some(name) = self.assignment()
        {
            let (place, parameter) = words::pick("setting", name, keyed.clone(), |(_, parameter)| parameter.name)?;
            self.setup.problem.refusal(parameter).map_or(Ok(()), Err)?;
            values[place] = match parameter.kind {
                ParameterKind::Stamp => Datum::number(self.number("a stamp", MAX_NUMBER)? as f64),
                ParameterKind::Count => Datum::number(self.number("a number", MAX_NUMBER)? as f64),
                _ => Datum::text(&self.word("a name")?.to_lowercase()),
            };
        }
        Ok(Invocation::new(operation, values))
    }

    fn strategy(&mut self) -> Result<Strategy, Mistake> {
        let Some(word) = self.optional_word() else { return Ok(Strategy::Manual) };
        let strategy = words::pick("strategy", word, Strategy::VARIANTS.iter().copied(), Strategy::to_string)?;
        strategy.check(self.setup.problem.values())
    }

    fn reaching(&mut self) -> Result<Option<PidSet>, Mistake> {
        if !self.keyword("reaching") {
            return Ok(None);
        }
        if self.keyword("none") { Ok(Some(PidSet::default())) } else { self.some_processes().map(Some) }
    }

    fn partition(&mut self) -> Result<Action, Mistake> {
        let mut sides = vec![self.some_processes()?];
        while self.symbol(Token::Bar) {
            let side = self.some_processes()?;
            if let Some(twice) = side.iter().find(|&process| sides.iter().any(|other| other.contains(process))) {
                return Err(Mistake::new(format!("{twice} is on two sides"), "put it on one"));
            }
            sides.push(side);
        }
        if sides.len() < 2 { Err(self.expected("`|` and the other side")) } else { Ok(Action::Partition(sides)) }
    }

    /// A message, then the last `FIELD=VALUE`: any before it belong to the message.
    fn rewriting(&mut self) -> Result<(Selector, String, String), Mistake> {
        let [before @ .., Token::Word(field), Token::Equals, Token::Word(value)] = self.rest else {
            return Err(Mistake::new("FIELD=VALUE is missing at the end", format!("write `{}`", self.form)));
        };
        self.rest = before;
        Ok((self.selector()?, field.to_string(), value.to_string()))
    }

    fn selector(&mut self) -> Result<Selector, Mistake> {
        if !matches!(self.rest, [_, Token::Arrow, ..]) {
            let number = self.peek_word().and_then(|word| word.strip_prefix(['m', 'M'])?.parse().ok());
            let number = number.ok_or_else(|| self.expected("a message, such as `m3` or `p1->p2`"))?;
            self.rest = &self.rest[1..];
            return Ok(Selector::Number(number));
        }
        let (from, to) = (self.sender()?, self.process()?);
        let is_kind = |word: &&str| word.starts_with(char::is_alphabetic) && self.rest.get(1) != Some(&Token::Equals);
        let kind = self.peek_word().filter(is_kind).map(str::to_uppercase);
        self.rest = &self.rest[usize::from(kind.is_some())..];
        Ok(Selector::Oldest { from, to, kind, fields: self.assignments()? })
    }

    fn assignments(&mut self) -> Result<Vec<(String, String)>, Mistake> {
        let mut fields = Vec::new();
        while let Some(name) = self.assignment() {
            fields.push((name.to_string(), self.word("a value")?.to_string()));
        }
        Ok(fields)
    }

    fn sender(&mut self) -> Result<Pid, Mistake> {
        let sender = self.process()?;
        if self.symbol(Token::Arrow) { Ok(sender) } else { Err(self.expected("`->`")) }
    }

    fn process(&mut self) -> Result<Pid, Mistake> {
        self.setup.roster.resolve(self.word("a process")?)
    }

    fn processes(&mut self) -> Result<PidSet, Mistake> {
        let roster = &self.setup.roster;
        std::iter::from_fn(|| self.optional_word()).map(|word| roster.resolve(word)).collect()
    }

    fn some_processes(&mut self) -> Result<PidSet, Mistake> {
        self.peek_word().ok_or_else(|| self.expected("a process"))?;
        self.processes()
    }

    fn number(&mut self, what: &str, most: u64) -> Result<u64, Mistake> {
        self.number_within(what, 0..=most)
    }

    fn number_within(&mut self, what: &str, range: RangeInclusive<u64>) -> Result<u64, Mistake> {
        let number = self.peek_word().and_then(|word| word.parse().ok()).filter(|number| range.contains(number));
        let number =
            number.ok_or_else(|| self.expected(&format!("{what} from {} to {}", range.start(), range.end())))?;
        self.rest = &self.rest[1..];
        Ok(number)
    }

    fn optional_number(&mut self, what: &str, most: u64) -> Result<Option<u64>, Mistake> {
        self.peek_word().map(|_| self.number(what, most)).transpose()
    }

    /// Takes `NAME=`, and leaves the value.
    fn assignment(&mut self) -> Option<&'a str> {
        let [Token::Word(name), Token::Equals, rest @ ..] = self.rest else { return None };
        self.rest = rest;
        Some(name)
    }

    fn peek_word(&self) -> Option<&'a str> {
        match self.rest {
            [Token::Word(word), ..] => Some(word),
            _ => None,
        }
    }

    fn optional_word(&mut self) -> Option<&'a str> {
        self.peek_word().inspect(|_| self.rest = &self.rest[1..])
    }

    fn word(&mut self, what: &str) -> Result<&'a str, Mistake> {
        self.optional_word().ok_or_else(|| self.expected(what))
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.peek_word().is_some_and(|word| words::same(word, keyword)) && self.optional_word().is_some()
    }

    fn symbol(&mut self, symbol: Token) -> bool {
        let is_next = self.rest.first() == Some(&symbol);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn expected(&self, what: &str) -> Mistake {
        let found = match self.rest.first() {
            None => "the action ends".to_string(),
            Some(Token::Word(word)) => format!("found `{}`", words::shorten(word, 40)),
            Some(Token::Arrow) => "found `->`".to_string(),
            Some(Token::Bar) => "found `|`".to_string(),
            Some(Token::Equals) => "found `=`".to_string(),
        };
        Mistake::new(format!("expected {what}, but {found}"), format!("write `{}`", self.form))
    }
}
