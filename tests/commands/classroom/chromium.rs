//! Headless Chromium, driven over its DevTools protocol.

use std::cell::RefCell;
use std::fs;
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::rig::eventually;
use crate::support::{self, Folder};

const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-port=0",
    // A mouse, which a machine with no screen lacks.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    Phone,
    Laptop,
}

pub struct Chromium {
    child: Child,
    socket: RefCell<WebSocket<TcpStream>>,
    _profile: Folder,
}

/// It shares no storage with any other.
pub struct Tab<'a> {
    browser: &'a Chromium,
    session: Value,
}

impl Chromium {
    pub fn start() -> Chromium {
        let (profile, as_root) = (Folder::new(), rustix::process::geteuid().is_root());
        let spawn = |name| {
            let mut command = Command::new(name);
            command.args(FLAGS).args(as_root.then_some("--no-sandbox")).stderr(Stdio::null());
            command.arg(format!("--user-data-dir={}", profile.path("").display())).spawn().ok()
        };
        let child = ["google-chrome", "chromium", "chromium-browser"].into_iter().find_map(spawn).expect("Chromium");
        let (port, path) = support::eventually(|| {
            let text = fs::read_to_string(profile.path("DevToolsActivePort")).ok()?;
            text.split_once('\n').map(|(port, path)| (port.to_string(), path.to_string()))
        });
        let stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream).unwrap();
        Chromium { child, socket: RefCell::new(socket), _profile: profile }
    }

    fn call(&self, session: &Value, method: &str, params: Value) -> Value {
        let (mut socket, mut call) = (self.socket.borrow_mut(), json!({ "id": 1, "method": method, "params": params }));
        if !session.is_null() {
            call["sessionId"] = session.clone();
        }
        socket.send(Message::text(call.to_string())).unwrap();
        let mut messages =
            std::iter::repeat_with(|| serde_json::from_slice::<Value>(&socket.read().unwrap().into_data()));
        messages.find_map(|message| message.ok().filter(|message| message["id"] == 1)).unwrap()["result"].take()
    }

    pub fn open(&self, url: &str, device: Device) -> Tab<'_> {
        let call = |method, params| self.call(&Value::Null, method, params);
        let context = call("Target.createBrowserContext", json!({}))["browserContextId"].take();
        let target = call("Target.createTarget", json!({ "url": "about:blank", "browserContextId": context }));
        let attached = call("Target.attachToTarget", json!({ "targetId": target["targetId"], "flatten": true }));
        let (tab, is_phone) = (Tab { browser: self, session: attached["sessionId"].clone() }, device == Device::Phone);
        let (width, height, scale) = if is_phone { (390, 700, 3) } else { (1280, 720, 1) };
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": scale, "mobile": is_phone });
        tab.call("Emulation.setDeviceMetricsOverride", metrics);
        if is_phone {
            tab.call("Emulation.setTouchEmulationEnabled", json!({ "enabled": true }));
        }
        tab.call("Page.navigate", json!({ "url": url }));
        tab
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        _ = self.socket.borrow_mut().send(Message::text(r#"{"id": 1, "method": "Browser.close"}"#));
        _ = self.child.wait();
    }
}

impl Tab<'_> {
    fn call(&self, method: &str, params: Value) -> Value {
        self.browser.call(&self.session, method, params)
    }

    pub fn eval(&self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))["result"]["value"]
            .take()
    }

    /// With that of the buttons that show.
    pub fn text(&self) -> String {
        self.eval("document.body.innerText").as_str().unwrap_or_default().to_string()
    }

    #[track_caller]
    pub fn awaits(&self, text: &str) -> &Self {
        assert!(eventually(|| self.text().contains(text)), "no `{text}` in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn loses(&self, text: &str) -> &Self {
        assert!(eventually(|| !self.text().contains(text)), "`{text}` in:\n{}", self.text());
        self
    }

    /// By the names that browsers give keys.
    pub fn press(&self, keys: &str) -> &Self {
        keys.split(' ')
            .for_each(|key| _ = self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key })));
        self
    }

    /// Clicks where the expression says, as `[x, y]`, once it says so.
    #[track_caller]
    pub fn click(&self, place: &str) -> &Self {
        assert!(eventually(|| self.eval(place).is_array()), "no {place} in:\n{}", self.text());
        let place = self.eval(place);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
        self
    }

    #[track_caller]
    pub fn tap(&self, label: &str) -> &Self {
        self.click(&format!(
            "(found => (found.scrollIntoView(), (box => [box.x + 9, box.y + 9])(found.getBoundingClientRect())))\
             ([...document.querySelectorAll('button')].find(one => one.offsetWidth && one.textContent.includes({label:?})))"
        ))
    }

    pub fn reload(&self) -> &Self {
        self.eval("document.body.replaceChildren(); location.reload()");
        self
    }
}
