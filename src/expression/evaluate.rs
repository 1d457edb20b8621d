//! Evaluates an expression within its limits, and says in the user's terms why that fails.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cel::objects::Key;
use cel::{Context, Deadline, Env, ExecutionError, RuntimeOptions, Value};
use itertools::Itertools;

use super::tokens::tokens;
use super::{Expression, ExpressionError, Observation};
use crate::model::words::{self, Mistake};

/// Enough for every pair of the most processes that a run can have.
const MOST_ITERATIONS: u64 = 200_000;
/// Only for a loop whose few turns each handle a huge value.
const MOST_TIME: Duration = Duration::from_secs(2);
pub const MOST_CHARS: usize = 90;

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    env.set_options(RuntimeOptions::default().with_max_iterations(MOST_ITERATIONS).with_interrupt_check_frequency(16));
    Arc::new(env)
});

/// The variables that an expression sees.
#[derive(Clone)]
pub struct Scope(pub Vec<(String, Value)>);

impl Scope {
    pub fn with(&self, name: &str, value: Value) -> Scope {
        Scope(self.0.iter().cloned().chain([(name.to_string(), value)]).collect())
    }

    fn execute(&self, program: &cel::Program) -> Result<Value, ExecutionError> {
        let deadline = Deadline::after(MOST_TIME);
        let mut context = Context::with_env(ENV.clone());
        context.set_interrupt(&deadline);
        context.add_function("sum", sum).expect("CEL has no `sum` of its own");
        self.0.iter().for_each(|(name, value)| context.add_variable_from_value(name, value.clone()));
        program.execute(&context)
    }

    /// The value of a part of an expression.
    pub fn value(&self, part: &str) -> Option<Value> {
        self.execute(&cel::Program::compile(part).ok()?).ok()
    }
}

fn sum(cel::extractors::This(items): cel::extractors::This<Arc<Vec<Value>>>) -> Result<Value, ExecutionError> {
    items.iter().try_fold(Value::Int(0), |total, item| match (&total, item) {
        (Value::Int(a), Value::Int(b)) => {
            a.checked_add(*b).map(Value::Int).ok_or(ExecutionError::Overflow("sum", total, item.clone()))
        }
        (Value::Int(a), Value::Float(b)) | (Value::Float(b), Value::Int(a)) => Ok(Value::Float(*a as f64 + b)),
        (Value::Float(a), Value::Float(b)) => Ok(Value::Float(a + b)),
        _ => Err(ExecutionError::function_error("sum", format!("{} is not a number", shown(item)))),
    })
}

/// It is false while it needs one of the `awaited` fields.
pub fn truth(
    expression: &Expression,
    awaited: &[String],
    observation: &Observation,
    scope: &Scope,
) -> Result<bool, ExpressionError> {
    // `cel` would miss a misspelt variable until some state made it look there.
    if let Some((name, span)) =
        expression.variables.iter().find(|(name, _)| !observation.variables().any(|known| known == name))
    {
        return Err(ExpressionError { span: span.clone(), mistake: missing_variable(name, observation) });
    }
    let mistake = match scope.execute(&expression.program) {
        Ok(Value::Bool(is_true)) => return Ok(is_true),
        Ok(other) => {
            Mistake::new(format!("it gives {}, not true or false", shown(&other)), "compare it with something")
        }
        Err(ExecutionError::NoSuchKey(name)) if awaited.contains(&name) => return Ok(false),
        Err(ExecutionError::NoSuchKey(name)) => {
            let token =
                tokens(&expression.text).into_iter().find(|token| token.quoted().unwrap_or(token.text) == *name);
            return Err(ExpressionError {
                span: token.map_or(0..0, |token| token.span()),
                mistake: missing_field(&name, observation),
            });
        }
        Err(error) => in_words(error),
    };
    Err(ExpressionError { span: 0..expression.text.len(), mistake })
}

fn missing_variable(name: &str, observation: &Observation) -> Mistake {
    let remedy = match (words::closest(name, observation.variables()), words::list(observation.variables())) {
        (Some(known), _) => format!("did you mean `{known}`?"),
        (None, none) if none.is_empty() => "give every process that variable from the start".to_string(),
        (None, known) => format!("the variables are {known}; a program must give each a value from the start"),
    };
    Mistake::new(format!("no process has the variable `{name}`"), remedy)
}

fn missing_field(name: &str, observation: &Observation) -> Mistake {
    let remedy = match words::closest(name, observation.field_names().filter(|known| *known != name)) {
        _ if observation.variables().any(|known| known == name) => {
            format!("it is a variable, so write `.state.{name}`")
        }
        Some(known) => format!("did you mean `{known}`?"),
        None => format!("if it is set only later, ask first, as in `has(x.{name}) && x.{name} == 1`"),
    };
    Mistake::new(format!("there is no `{name}` here at this moment"), remedy)
}

fn in_words(error: ExecutionError) -> Mistake {
    const TYPES: &str = "a variable is null while it is unset, so ask `x != null &&` first; and 1 and 1.0 do not add";
    match error {
        ExecutionError::IterationBudgetExceeded { .. } => {
            Mistake::new(format!("its loops go over the limit of {MOST_ITERATIONS} turns"), "nest fewer loops")
        }
        ExecutionError::Interrupted => {
            Mistake::new(format!("it takes over the limit of {} seconds", MOST_TIME.as_secs()), "make it simpler")
        }
        ExecutionError::ValuesNotComparable(a, b) => {
            Mistake::new(format!("it compares {} with {}", shown(&a), shown(&b)), TYPES)
        }
        ExecutionError::UnsupportedBinaryOperator(operator, a, b) => {
            Mistake::new(format!("`{operator}` does not take {} and {}", shown(&a), shown(&b)), TYPES)
        }
        ExecutionError::NoSuchOverload(error) => {
            let (name, types) = (error.function().trim_matches(['_', '@']), words::list(error.argument_types()));
            Mistake::new(format!("`{name}` does not take {}", types.replace("null_type", "null")), TYPES)
        }
        ExecutionError::IndexOutOfBounds(index) => Mistake::new(
            format!("a list has no item {}", shown(&index)),
            "items count from 0; ask for its `size()` first",
        ),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
            Mistake::new("it divides by 0", "ask first whether the divisor is 0")
        }
        ExecutionError::Overflow(..) => Mistake::new("a number grows too large", "use smaller numbers"),
        ExecutionError::FunctionError { function, message } => {
            Mistake::new(format!("in `{function}`, {message}"), TYPES)
        }
        other => Mistake::new(words::shorten(&format!("it cannot be worked out: {other}"), 200), TYPES),
    }
}

/// A value as a person would say it: a process by its id, and a message by its kind and its ends.
pub fn shown(value: &Value) -> String {
    const MOST_ITEMS: usize = 12;
    let text = match value {
        Value::Null => "null".to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::UInt(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::String(text) => format!("\"{text}\""),
        Value::List(items) => format!("[{}]", items.iter().take(MOST_ITEMS).map(shown).join(", ")),
        Value::Map(map) => match ["id", "kind", "from", "to"].map(|name| map.map.get(&Key::from(name))) {
            [Some(Value::Int(id)), ..] => format!("p{id}"),
            [_, Some(Value::String(kind)), Some(Value::Int(from)), Some(Value::Int(to))] => {
                format!("{kind} from p{from} to p{to}")
            }
            _ => {
                let fields = map.map.iter().sorted_by_key(|(key, _)| *key).take(MOST_ITEMS);
                format!("{{{}}}", fields.map(|(key, value)| format!("{key}: {}", shown(value))).join(", "))
            }
        },
        _ => "a value of another type".to_string(),
    };
    words::shorten(&words::clean_line(&text), MOST_CHARS)
}
