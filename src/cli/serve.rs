//! `jeton serve`.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::lesson_args::ProgramArgs;
use super::{Status, play};
use crate::classroom::{Code, Server};
use crate::lesson::library::{catalogue, folder};
use crate::lesson::{Diagnostic, Overrides};
use crate::model::MAX_PROCESSES;
use crate::model::words::{self, Mistake};
use crate::tui::{Disk, Glyphs, Opening, Room};

const PORT: u16 = 2222;
const EXAMPLES: &str = "\
Examples:
  jeton serve ricart-agrawala-race             try it out on this machine
  jeton serve --listen 0.0.0.0                 open it to the room, on port 2222
  jeton serve --no-presenter --code algo-2026  the course for self-study, with no terminal

Viewers join with the ssh line that is shown. The host key is kept in $JETON_DATA, or your data folder.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// A lesson's id, a lesson file, a folder of them, or an algorithm's id [default: the catalogue]
    #[arg(value_hint = ValueHint::FilePath)]
    lesson: Option<PathBuf>,
    /// How many processes an algorithm's sandbox has
    #[arg(long, value_name = "N", requires = "lesson")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_PROCESSES as i64))]
    processes: Option<u16>,
    /// An IP address, a port, or both; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:2222", value_parser = address)]
    listen: SocketAddr,
    /// The join code [default: a random one]
    #[arg(long)]
    code: Option<Code>,
    /// The name of this machine in the join line [default: its address]
    #[arg(long, value_name = "NAME", value_parser = host)]
    host: Option<String>,
    /// Serve the course to each connection privately, with no screen here
    #[arg(long)]
    no_presenter: bool,
    #[command(flatten)]
    program: ProgramArgs,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().to_lowercase().replace("localhost", "127.0.0.1");
    let ip_alone = |_| text.parse().map(|ip: IpAddr| (ip, PORT).into());
    let port_alone = |_| text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    text.parse()
        .or_else(ip_alone)
        .or_else(port_alone)
        .map_err(|_| "write it as 0.0.0.0:2222, [::]:2222, 0.0.0.0 or 2222")
}

fn host(text: &str) -> Result<String, &'static str> {
    let name = words::clean_line(text);
    let is_one_word = name.split_whitespace().count() == 1;
    is_one_word.then_some(name).ok_or("give one name or address, such as lab.example.edu")
}

impl Serve {
    pub(super) fn execute(self, glyphs: Glyphs) -> Result<Status, Diagnostic> {
        let (opening, disk) = self.opening()?;
        if !self.no_presenter && !play::has_terminal() {
            let remedy = "over SSH, use `ssh -t`; or add --no-presenter to serve the course for self-study";
            return Err(Mistake::new("the presenter's screen needs a terminal, and there is none here", remedy).into());
        }
        let code = self.code.clone().map_or_else(Code::random, Ok)?;
        let server = Server::bind(self.listen)?;
        let (line, advice, key) =
            (self.join_line(&code, server.address), advice(&code, server.address), server.fingerprint());
        let outcome = if self.no_presenter {
            let lesson = if let Opening::Lesson(lesson) = opening { Some(*lesson) } else { None };
            let announce = || _ = writeln!(io::stdout(), "Join with: {line}\nHost key: {key}\n{advice}");
            server.self_study(code, lesson, glyphs, announce)
        } else {
            let invitation = format!(
                "\n    {line}\n\nTo be known by your name, write {code}+NAME in place of {code}.\n\
                 The first time, ssh asks whether to trust this host key:\n{key}\n\n{advice}"
            );
            server.lecture(code, Room::new(opening, disk, glyphs, line, invitation))
        };
        outcome.map_err(|error| Mistake::new(format!("the classroom failed: {error}"), "start it again"))?;
        Ok(Status::Fine)
    }

    fn opening(&self) -> Result<(Opening, Disk), Diagnostic> {
        let (disk, trust) = (Disk::new(Overrides::default(), None), self.program.trust.get());
        let (name, disk) = (self.lesson.as_deref(), disk.trusting(trust));
        let opening = match name.map(|name| (name, catalogue::find(name, self.processes))) {
            Some((_, Ok(mut lesson))) if self.no_presenter => {
                lesson.start(Overrides { program: self.program.open()?, ..Overrides::default() }, trust)?;
                lesson.rehearse().map(|_| Opening::Lesson(Box::new(lesson)))?
            }
            Some((_, Ok(lesson))) => return self.program.for_screen(lesson, Overrides::default(), disk),
            Some((name, Err(mistake))) if !name.is_dir() => return Err(mistake),
            _ if self.program.is_given() => return Err(Mistake::new("--program is for one lesson", "name one").into()),
            Some(_) if self.no_presenter => {
                return Err(Mistake::new("a folder of lessons needs a presenter", "name one of its files").into());
            }
            Some((name, _)) => Opening::Folder(folder::read(name)?),
            None => Opening::Course,
        };
        Ok((opening, disk))
    }

    fn join_line(&self, code: &Code, address: SocketAddr) -> String {
        let ip = Some(address.ip()).filter(|ip| !ip.is_unspecified()).or_else(address_on_the_network);
        let host = self.host.clone().or(ip.map(|ip| ip.to_string()));
        format!("ssh -p {} {code}@{}", address.port(), host.as_deref().unwrap_or("localhost"))
    }
}

fn address_on_the_network() -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter();
    let usable = interfaces.filter(|interface| interface.is_oper_up() && !interface.is_loopback());
    usable.map(|interface| interface.ip()).find(IpAddr::is_ipv4)
}

fn advice(code: &Code, address: SocketAddr) -> String {
    let (ip, port) = (address.ip(), address.port());
    if !ip.is_loopback() {
        return format!("If viewers cannot connect, let TCP port {port} through this machine's firewall.");
    }
    format!(
        "Only this machine can join. To let a room in, add --listen 0.0.0.0:{port}\n\
         Those with an account here can use it as a jump host:\n    ssh -J USER@HOST -p {port} {code}@{ip}"
    )
}
