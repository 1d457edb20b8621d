//! Questions on registers and on Raft.

use itertools::Itertools;
use toml::{Table, toml};

use super::{Draw, actions, at, named, number, with_steps};

pub(crate) fn read(draw: &mut Draw) -> Table {
    let ([writer, other, reader], values) = (draw.shuffled([1, 2, 3]), draw.some_of(2, 1..=9));
    let (old, new) = (values[0], values[1]);
    let slow = |from: usize, kind| {
        (1..=3).filter(|&to| to != from).map(|to| format!("delay p{from}->p{to} {kind} 50")).join(", ")
    };
    let (unheard, half_done) = (slow(writer, "QUERY"), format!("wait 2, {}", slow(writer, "UPDATE")));
    // The other reader's majority is then itself and the writer.
    let sees_write = format!("read p{other}, delay p{other}->p{reader} QUERY 50, wait 4");
    let (rest, story, seen, is_free, why) = match draw.between(0, 3) {
        0 => (
            format!("settle, read p{other}, read p{reader}"),
            format!("That write returns, and then p{other} and p{reader} both begin to read."),
            None,
            false,
            "The write returned before the read began, so it comes first.",
        ),
        1 => (
            format!("{half_done}, {sees_write}, read p{reader}"),
            format!("While it is open, p{other} reads {new}. After that, p{reader} begins to read."),
            Some(("operations.2.value", new)),
            false,
            "An earlier read has seen the write, so it has taken effect.",
        ),
        2 => (
            format!("{unheard}, read p{other}, wait 4, read p{reader}"),
            format!("While it is open, p{other} reads {old}. After that, p{reader} begins to read."),
            Some(("operations.2.value", old)),
            true,
            "The open write may take effect before this read does, or after.",
        ),
        _ => (
            format!("{half_done}, read p{reader}, {}, {sees_write}", slow(reader, "QUERY")),
            format!("While it is open, p{reader} begins to read. Then p{other} begins too, and reads {new}."),
            Some(("operations.3.value", new)),
            true,
            "The two reads overlap, so this one may take effect first, before the write.",
        ),
    };
    let scene = toml! {
        view = "figure"
        do = (actions(&format!("write p{writer} {old}, settle, write p{writer} {new}, {rest}")))
        expect = (seen.map(|(path, value)| at(path, number(value))).unwrap_or_default())
    };
    let question = toml! {
        ask = (format!(
            "A linearizable register holds {old}, and p{writer} begins to write {new}. {story} What may p{reader}'s read return?"
        ))
        choices = (vec![format!("Only {old}"), format!("Only {new}"), "Either".to_string()])
        correct = (if is_free { 3 } else { 2 })
        hint = "Only an operation that returned before this read began must come before it."
        explain = why
    };
    with_steps(toml! { algorithm = "abd" network = { order = "any" } }, vec![scene, question])
}

/// One server leads term 1 and reaches the others unevenly. Another leads term 2, and tells nobody of its entry.
pub(crate) fn votes(draw: &mut Draw) -> Table {
    const COMMANDS: [&str; 4] = ["a", "b", "c", "d"];
    let [first, second, rest @ ..] = draw.shuffled([1, 2, 3, 4, 5]);
    let (longest, shared) = (draw.between(3, 4), draw.between(1, 2));
    let mut lengths = vec![(first, longest), (second, shared)];
    lengths.extend(rest.map(|server| (server, draw.between(0, shared))));
    let mut scene = format!("timeout p{first} election, wait 4");
    for (index, command) in COMMANDS[..longest].iter().enumerate() {
        scene.extend(
            lengths.iter().filter(|&&(_, length)| length == index).map(|(to, _)| format!(", cut p{first}->p{to}")),
        );
        scene += &format!(", broadcast p{first} {command}, wait 2");
    }
    scene += &format!(
        ", crash p{first}, heal, recover p{first}, timeout p{second} election, wait 2, broadcast p{second} z, \
         crash p{second} reaching none, recover p{second}"
    );
    let log = |&(server, length): &(usize, usize)| {
        (server, [vec![1; length], vec![2; usize::from(server == second)]].concat())
    };
    let logs = lengths.iter().sorted().map(log).collect_vec();
    let (candidate, own) = log(&draw.one_of(&lengths));
    let is_ahead = |log: &[i32]| (log.last(), log.len()) > (own.last(), own.len());
    let voters = logs.iter().filter(|(_, log)| !is_ahead(log)).map(|&(server, _)| server).collect_vec();
    let vote = |server: usize| if voters.contains(&server) { format!("p{candidate}") } else { "none".into() };
    let question = toml! {
        ask = (format!(
            "The entries of five Raft logs have these terms: {}. p{candidate} stands for term 3. \
             How many votes does it get, its own included?",
            logs.iter().map(|(server, log)| format!("p{server} [{}]", log.iter().join(" "))).join(", ")
        ))
        choices = ["1", "2", "3", "4", "5"]
        correct = (number(voters.len()))
        do = (actions(&format!("timeout p{candidate} election, wait 1")))
        hint = "Compare the terms of the last entries first. Only if they are equal does length count."
        explain = (format!("A server refuses only if its own log is more up to date. That leaves {}.", named(&voters)))
        expect = (Table::from_iter((1..=5).map(|server| (format!("processes.p{server}.state.vote"), vote(server).into()))))
    };
    let sheet = toml! { algorithm = "raft" options = { timeout = 1000, heartbeat = 500 } topology = { processes = 5 } };
    with_steps(sheet, vec![toml! { view = "figure" do = (actions(&scene)) }, question])
}
