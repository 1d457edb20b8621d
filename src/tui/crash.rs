//! A panic that ends only the search or the viewer's copy in which it happened.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use crate::model::words::{self, Mistake};

/// After an error, the caller must discard whatever the work was changing.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Mistake> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| explain(&*panic))
}

pub fn explain(panic: &(dyn Any + Send)) -> Mistake {
    let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    let message = words::shorten(&words::clean_line(message.unwrap_or_default()), 200);
    Mistake::new(
        format!("a bug in Jeton stopped this ({message})"),
        "please report it, with the lesson and your actions",
    )
}
