//! A viewer with a browser. One address serves the page, and then the page's WebSocket.

mod browser;
mod protocol;

use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::listener::{Arrival, CodeCheck, Listener};
use browser::Browser;

const PAGE: &str = concat!(
    include_str!("page/head.html"),
    "<style>\n",
    include_str!("page/page.css"),
    "</style>\n<script>\n",
    include_str!("page/grid.js"),
    include_str!("page/page.js"),
    "</script>\n",
);
/// The page is fixed text, so the policy need only keep it from loading anything and from being framed.
const HEADERS: &str = "Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\n\
    Content-Security-Policy: default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
    img-src data:; connect-src ws: wss:; frame-ancestors 'none'\r\nConnection: close";
const MOST_REQUEST_BYTES: usize = 16 << 10;
const MOST_HEADERS: usize = 64;

struct Request {
    /// The last part of the path, which is `CODE` or `CODE+NAME`.
    user: String,
    /// The key, if it asks for a WebSocket.
    upgrade: Option<String>,
    /// A page from another site may open a WebSocket here, but its browser says where it is from.
    is_from_own_page: bool,
}

pub async fn accept_all(listener: Arc<Listener>, socket: TcpListener) {
    listener.accept_all(socket, connect).await;
}

async fn connect(listener: Arc<Listener>, Arrival { stream, check, deadline }: Arrival) {
    if let Some(browser) = deadline.limit(answer(stream, check)).await {
        listener.seat(browser).await;
    }
}

/// `None` unless the request is a viewer's WebSocket.
async fn answer(mut stream: TcpStream, check: CodeCheck) -> Option<Browser> {
    let Some(request) = read_request(&mut stream).await else {
        return respond(stream, "400 Bad Request", "plain", "This is a Jeton class. Open its link in a browser.").await;
    };
    if check.admits(&request.user).await.is_none() {
        let text = "No class has that code. The link ends in the code that is on the presenter's screen.";
        return respond(stream, "404 Not Found", "plain", text).await;
    }
    match request.upgrade {
        None => respond(stream, "200 OK", "html", PAGE).await,
        Some(_) if !request.is_from_own_page => {
            let text = "The Origin is not this Host. A proxy must pass the Host header on, with its port.";
            respond(stream, "403 Forbidden", "plain", text).await
        }
        Some(key) => {
            let accept = derive_accept_key(key.as_bytes());
            let head = format!(
                "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
            );
            stream.write_all(head.as_bytes()).await.ok()?;
            Browser::greet(stream).await
        }
    }
}

/// `None` unless it is a GET, within the limits.
async fn read_request(stream: &mut TcpStream) -> Option<Request> {
    let (mut bytes, mut limited) = (Vec::with_capacity(MOST_REQUEST_BYTES / 8), stream.take(MOST_REQUEST_BYTES as u64));
    while limited.read_buf(&mut bytes).await.ok()? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        if head.parse(&bytes).ok()?.is_complete() {
            return Request::of(&head);
        }
    }
    None
}

impl Request {
    fn of(head: &httparse::Request) -> Option<Request> {
        let header = |name: &str| {
            let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            str::from_utf8(found.value).ok()
        };
        let path = head.path.filter(|_| head.method == Some("GET"))?.split('?').next()?;
        let origin = header("origin").and_then(|origin| Some(origin.split_once("://")?.1));
        Some(Request {
            user: path.trim_end_matches('/').rsplit('/').next()?.to_string(),
            upgrade: header("sec-websocket-key").map(String::from),
            is_from_own_page: origin
                .zip(header("host"))
                .is_some_and(|(origin, host)| origin.eq_ignore_ascii_case(host)),
        })
    }
}

async fn respond(mut stream: TcpStream, status: &str, kind: &str, body: &str) -> Option<Browser> {
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Type: text/{kind}; charset=utf-8\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{head}\r\n{HEADERS}\r\n\r\n{body}").as_bytes()).await.ok()?;
    None
}
