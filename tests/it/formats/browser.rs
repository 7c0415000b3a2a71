//! Headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::common::Scratch;

/// The pipe is descriptors 3 and 4. Chromium's sandbox cannot start as root.
const LAUNCH: &str = r#"
    [ "$(id -u)" = 0 ] && set -- --no-sandbox
    exec chromium "$@" --headless --remote-debugging-pipe --user-data-dir=profile \
        --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --disable-dev-shm-usage \
        --window-size=1280,1000 3<&0 4>&1 </dev/null >chromium.log 2>&1"#;

/// One tab.
pub(super) struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// The events since the page was opened.
    events: Vec<Value>,
    folder: Scratch,
    pages: usize,
}

impl Browser {
    pub(super) fn start() -> Self {
        let folder = Scratch::new();
        let mut shell = folder.command("sh");
        shell.args(["-c", LAUNCH]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = shell.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, replies, session: None, events: Vec::new(), folder, pages: 0 };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// Loads `html` from a file, and checks that it asked for nothing else.
    pub(super) fn open(&mut self, html: &str) {
        // Under a new name, since a change of the fragment alone loads nothing.
        self.pages += 1;
        let file = self.folder.write(&format!("report-{}.html", self.pages), html);
        let url = format!("file://{}", file.display());
        self.events.clear();
        self.call("Page.navigate", json!({"url": url}));
        while self.heard("Page.loadEventFired") == 0 {
            self.receive();
        }
        assert_eq!(self.heard("Network.requestWillBeSent"), 1);
    }

    /// The value of a JavaScript expression. The page must not have thrown by then.
    pub(super) fn eval(&mut self, expression: &str) -> Value {
        let request = json!({"expression": expression, "returnByValue": true});
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply.get("exceptionDetails").is_none(), "{reply}");
        assert_eq!(self.heard("Runtime.exceptionThrown"), 0, "{:?}", self.events);
        reply["result"]["value"].take()
    }

    /// Waits until an expression is true.
    pub(super) fn wait_for(&mut self, condition: &str) {
        let holds = (0..200).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(25));
            self.eval(condition) == true
        });
        assert!(holds, "{condition}");
    }

    /// Goes to another page, and then presses Back.
    pub(super) fn leave_and_come_back(&mut self) {
        let url = format!("file://{}", self.folder.write("other.html", "<p id=other>").display());
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for("document.getElementById('other') != null");
        self.eval("history.back()");
        std::thread::sleep(std::time::Duration::from_millis(300));
        self.wait_for("document.getElementById('shown')?.value.length > 0");
    }

    /// Clicks the first element that a selector matches, with the mouse.
    pub(super) fn click(&mut self, selector: &str) {
        let middle = self.eval(&format!(
            "{{ const target = document.querySelector('{selector}');
                target.scrollIntoView({{block: 'center'}});
                const box = target.getBoundingClientRect();
                [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub(super) fn paste(&mut self) {
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "commands": ["paste"]}));
    }

    /// Presses a key by its name, such as `Tab` or `j`.
    pub(super) fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "ArrowDown" => (40, ""),
            " " => (32, " "),
            _ => (0, key),
        };
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub(super) fn write(&mut self, text: &str) {
        text.chars().for_each(|key| self.press(&key.to_string()));
    }

    /// Sets the system's colour scheme to `light` or `dark`.
    pub(super) fn prefer(&mut self, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.call("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    fn heard(&self, event: &str) -> usize {
        self.events.iter().filter(|heard| heard["method"] == event).count()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let requests = self.process.stdin.as_mut().unwrap();
        requests.write_all(format!("{request}\0").as_bytes()).unwrap();
        let mut reply = std::iter::repeat_with(|| self.receive()).flatten().next().unwrap();
        assert!(reply.get("error").is_none(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Reads one message. It gives a reply back, and keeps an event.
    fn receive(&mut self) -> Option<Value> {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "Chromium ended: {}", self.folder.read("chromium.log"));
        let message: Value = serde_json::from_slice(&message).unwrap();
        if message.get("id").is_some() {
            return Some(message);
        }
        self.events.push(message);
        None
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe closes, which `wait` sees to.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
