//! `jeton serve`.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::lesson_args::ProgramArgs;
use super::{Status, play};
use crate::classroom::{Code, Server};
use crate::lesson::library::{catalogue, folder};
use crate::lesson::{Diagnostic, Overrides};
use crate::model::MAX_PROCESSES;
use crate::model::words::{self, Mistake};
use crate::tui::{Disk, Glyphs, Invitation, Opening, Room};

const SSH_PORT: u16 = 2222;
const WEB_PORT: u16 = 8080;
const EXAMPLES: &str = "\
Examples:
  jeton serve ricart-agrawala-race             try it out on this machine
  jeton serve --listen 0.0.0.0                 open it to the room, on port 2222
  jeton serve --listen 0.0.0.0 --web           and to browsers too, on port 8080
  jeton serve --no-presenter --code algo-2026  the course for self-study, with no terminal

Viewers join with the ssh line or the link that is shown. The host key is kept in $JETON_DATA, or your data folder.";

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
    listen: Address,
    /// Show the room in a browser too [default: the IP address of --listen, and port 8080]
    #[arg(long, value_name = "ADDR", value_parser = web_address)]
    web: Option<Option<Address>>,
    /// Where browsers reach that, if it is through a proxy, as in https://lab.example.edu/jeton
    #[arg(long, value_name = "URL", requires = "web", value_parser = url)]
    web_url: Option<String>,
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

/// As much of one as was given.
#[derive(Clone, Copy, Default)]
struct Address {
    ip: Option<IpAddr>,
    port: Option<u16>,
}

impl Address {
    fn or(self, ip: IpAddr, port: u16) -> SocketAddr {
        (self.ip.unwrap_or(ip), self.port.unwrap_or(port)).into()
    }
}

fn address(text: &str) -> Result<Address, &'static str> {
    let text = text.trim().to_lowercase().replace("localhost", "127.0.0.1");
    let both = text.parse::<SocketAddr>().ok();
    let (ip, port) = both.map_or((text.parse().ok(), text.parse().ok()), |both| (Some(both.ip()), Some(both.port())));
    let is_given = ip.is_some() || port.is_some();
    is_given.then_some(Address { ip, port }).ok_or("write it as 0.0.0.0:2222, [::]:2222, 0.0.0.0 or 2222")
}

fn web_address(text: &str) -> Result<Address, &'static str> {
    address(text).map_err(|_| "write it as 0.0.0.0:8080, 0.0.0.0 or 8080; a lesson's name goes before --web")
}

fn url(text: &str) -> Result<String, &'static str> {
    let url = host(text).ok().filter(|url| url.starts_with("https://") || url.starts_with("http://"));
    url.map(|url| url.trim_end_matches('/').to_string()).ok_or("write it as https://lab.example.edu/jeton")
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
        let ssh = self.listen.or(Ipv4Addr::LOCALHOST.into(), SSH_PORT);
        let server = Server::bind(ssh, self.web.map(|web| web.unwrap_or_default().or(ssh.ip(), WEB_PORT)))?;
        let (line, link) = (self.join_line(&code, server.ssh.address), self.link(&code, &server));
        let (advice, key) = (self.advice(&code, &server), server.fingerprint());
        let outcome = if self.no_presenter {
            let lesson = if let Opening::Lesson(lesson) = opening { Some(*lesson) } else { None };
            let link = link
                .map(|link| {
                    format!(
                        "In a browser: {link}
"
                    )
                })
                .unwrap_or_default();
            let announce = || {
                _ = writeln!(
                    io::stdout(),
                    "Join with: {line}
Host key: {key}
{link}{advice}"
                )
            };
            server.self_study(code, lesson, glyphs, announce)
        } else {
            let ways = link
                .as_ref()
                .map(|link| {
                    format!(
                        "In a browser:
    {link}
In a terminal:"
                    )
                })
                .unwrap_or_default();
            let text = format!(
                "{ways}
    {line}

To be known by your name, write {code}+NAME in place of {code}.
\
                 The first time, ssh asks whether to trust this host key:
{key}

{advice}"
            );
            let invitation = Invitation { line: link.clone().unwrap_or(line), text, link };
            server.lecture(code, Room::new(opening, disk, glyphs, invitation))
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

    /// What others should call the machine that listens there.
    fn host_at(&self, address: SocketAddr) -> String {
        let ip = Some(address.ip()).filter(|ip| !ip.is_unspecified()).or_else(address_on_the_network);
        self.host.clone().or(ip.map(|ip| ip.to_string())).unwrap_or("localhost".to_string())
    }

    fn join_line(&self, code: &Code, address: SocketAddr) -> String {
        format!("ssh -p {} {code}@{}", address.port(), self.host_at(address))
    }

    fn link(&self, code: &Code, server: &Server) -> Option<String> {
        let address = server.web.as_ref()?.address;
        let host = self.host_at(address);
        let host = if host.parse::<Ipv6Addr>().is_ok() { format!("[{host}]") } else { host };
        Some(format!("{}/{code}", self.web_url.clone().unwrap_or(format!("http://{host}:{}", address.port()))))
    }

    fn advice(&self, code: &Code, server: &Server) -> String {
        let ports = [&server.ssh].into_iter().chain(&server.web).map(|port| port.address);
        let open = Vec::from_iter(ports.filter(|address| !address.ip().is_loopback()).map(|address| address.port()));
        let (ip, port) = (server.ssh.address.ip(), server.ssh.address.port());
        match open[..] {
            [] if self.web_url.is_some() => "Others can join only through the proxy.".to_string(),
            [] if server.web.is_some() => {
                "Only this machine can join. To let a room in, add --listen 0.0.0.0".to_string()
            }
            [] => format!(
                "Only this machine can join. To let a room in, add --listen 0.0.0.0:{port}
\
                 Those with an account here can use it as a jump host:
    ssh -J USER@HOST -p {port} {code}@{ip}"
            ),
            _ => format!(
                "If viewers cannot connect, let TCP port {} through this machine's firewall.",
                words::list(open)
            ),
        }
    }
}

fn address_on_the_network() -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter();
    let usable = interfaces.filter(|interface| interface.is_oper_up() && !interface.is_loopback());
    usable.map(|interface| interface.ip()).find(IpAddr::is_ipv4)
}
