//! A viewer with an SSH client.

mod keyboard;
mod login;
mod terminal;

use std::sync::Arc;
use std::time::Duration;

use russh::keys::PrivateKey;
use russh::server::{self, Config};
use russh::{MethodKind, MethodSet, kex};
use tokio::net::TcpListener;
use tokio::time::timeout;

use super::listener::{Arrival, CLOSE_TIME, Listener, SILENCE};
use login::Login;

const KEEPALIVE: Duration = Duration::from_secs(30);

pub async fn accept_all(listener: Arc<Listener>, socket: TcpListener, key: PrivateKey) {
    let mut config = Config::default();
    config.keys = vec![key];
    // For clients that know no Curve25519.
    config.preferred.kex.to_mut().extend([kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384]);
    config.methods = MethodSet::from(&[MethodKind::None][..]);
    config.max_auth_attempts = 2;
    config.max_channels = 1;
    // Frames wait unpainted, and not in a queue.
    config.event_buffer_size = 1;
    config.window_size = 1 << 16;
    config.keepalive_interval = Some(KEEPALIVE);
    config.inactivity_timeout = Some(SILENCE);
    config.nodelay = true;
    let config = Arc::new(config);
    listener.accept_all(socket, |listener, arrival| connect(listener, arrival, config.clone())).await;
}

async fn connect(listener: Arc<Listener>, Arrival { stream, check, deadline }: Arrival, config: Arc<Config>) {
    let (login, terminal) = Login::new(check);
    let mut connection = Box::pin(async {
        if let Ok((_, connection)) = server::start_stream(config, stream, login).await {
            _ = connection.await;
        }
    });
    let Some(terminal) = (tokio::select! {
        terminal = deadline.limit(async { terminal.await.ok() }) => terminal,
        () = &mut connection => None,
    }) else {
        return;
    };
    let _closing = listener.closing();
    // The end of the connection ends the session, which then tidies up by itself.
    tokio::select! {
        _ = tokio::spawn(listener.seat(terminal)) => drop(timeout(CLOSE_TIME, connection).await),
        () = &mut connection => {}
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use russh::keys::ssh_key::private::Ed25519Keypair;
    use tokio::runtime::Runtime;

    use super::*;
    use crate::classroom::listener::MOST_VIEWERS;
    use crate::classroom::session::Mode;
    use crate::tui::{Glyphs, Guest};

    #[test]
    fn with_no_seat_left_a_viewer_is_told_that_the_class_is_full() {
        let (runtime, key) = (Runtime::new().unwrap(), Ed25519Keypair::from_seed(&[7; 32]).into());
        let listener = Listener::new("tiger".parse().unwrap(), Mode::SelfStudy(None, Glyphs::Unicode, Guest::pool()));
        listener.seats.try_acquire_many(MOST_VIEWERS as u32).unwrap().forget();
        let socket = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = format!("-p{}", socket.local_addr().unwrap().port());
        runtime.spawn(accept_all(listener, socket, key));
        let settings = ["-F/dev/null", "-oUserKnownHostsFile=/dev/null", "-oStrictHostKeyChecking=accept-new"];
        let ended = Command::new("ssh").args(settings).args(["-tt", &port, "tiger@127.0.0.1"]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&ended.stdout).trim(), "The class is full: it has 500 seats.");
        assert_eq!(ended.status.code(), Some(1));
    }
}
