//! What a program may use, and what it is told when it goes past that.

use std::time::Duration;

use crate::model::words::Mistake;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Processor time for one reply.
    pub cpu: Duration,
    /// Time spent asleep over one reply. Waiting for a busy processor does not count.
    pub sleep: Duration,
    /// Time computing or asleep, over all the replies that are slow. Past it, the program is asked nothing new.
    pub slow_replies: Option<Duration>,
    pub memory_bytes: usize,
    pub reply_bytes: usize,
    /// For a state, a store and a message, each as JSON.
    pub state_bytes: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            cpu: Duration::from_secs(5),
            sleep: Duration::from_secs(10),
            slow_replies: None,
            memory_bytes: 512 * MIB,
            reply_bytes: MIB,
            state_bytes: 64 * KIB,
        }
    }
}

impl Limits {
    pub fn past_cpu(&self) -> Mistake {
        let cause = format!("the program computed for more than {:?} without replying", self.cpu);
        Mistake::new(cause, "look for a loop that never ends: a handler cannot wait for a message, it must return")
    }

    pub fn past_sleep(&self) -> Mistake {
        Mistake::new(
            format!("the program slept or waited for {:?} without replying", self.sleep),
            "never sleep or wait for input: set a timer and return. With no kit, end each reply with a newline and flush it",
        )
    }

    pub fn past_slow_replies(most: Duration) -> Mistake {
        let cause = format!("the program computed or slept for more than {most:?} in all, and was not run again");
        Mistake::new(cause, "look for a sleep, or for a loop that never ends: a handler must return at once")
    }

    pub fn past_memory(&self) -> Mistake {
        let cause = format!("the program ran out of memory: it may use {}", size(self.memory_bytes));
        Mistake::new(cause, "look for a list or a text that grows without end")
    }

    pub fn past_reply(&self) -> Mistake {
        let cause = format!("the program's reply is longer than {}", size(self.reply_bytes));
        Mistake::new(cause, "look for a loop that keeps sending, or for a huge variable")
    }

    pub fn past_state(&self, what: &str) -> Mistake {
        let cause = format!("{what} is larger than {}", size(self.state_bytes));
        Mistake::new(cause, "keep only what the algorithm needs: look for a list that is never emptied")
    }
}

fn size(bytes: usize) -> String {
    if bytes >= MIB { format!("{} MiB", bytes / MIB) } else { format!("{} KiB", bytes / KIB) }
}
