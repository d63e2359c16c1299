//! Carries out the console's orders.

use whipcord_protocol::{SHUTDOWN_REASON, escape_controls, quote};
use whipcord_scripting::{Command, table};

use super::Driver;
use crate::console::Order;
use crate::hub::Visitor;

impl Driver {
    pub(super) fn obey(&mut self, order: Order) {
        let answer = match order {
            Order::Scripts(Command::Profile) => {
                self.hub.command(Command::Profile);
                let (sends, time) = std::mem::replace(
                    &mut self.state.profile,
                    (self.hub.sends(), Default::default()),
                );
                let count = self.hub.sends() - sends;
                Ok(format!(
                    "ticks: {count}, {:.4} ms each on average since the last profile",
                    time.as_secs_f64() * 1000.0 / count.max(1) as f64
                ))
            }
            Order::Scripts(command) | Order::Rescan(Some(command)) => {
                return self.hub.command(command);
            }
            Order::Rescan(None) => return,
            Order::Quit => return self.begin_shutdown(),
            Order::Say(text) => Ok(text),
            Order::Players => Ok(self.players()),
            Order::Kick(who, reason) => self.kick(&who, &reason),
            Order::Ban(who, reason) => self.ban(&who, reason),
            Order::Unban(who) => self.unban(&who),
            Order::Bans => Ok(self.list_bans()),
        };
        match answer {
            Ok(text) => text
                .lines()
                .for_each(|line| tracing::info!("{}", escape_controls(line))),
            Err(text) => tracing::warn!("{text}"),
        }
    }

    /// Players leave first, so that each resource can save them in `playerDisconnect`.
    fn begin_shutdown(&mut self) {
        if !std::mem::replace(&mut self.state.stopping, true) {
            tracing::info!("shutting down");
            self.hub
                .disconnect_where(|_, _| Some(SHUTDOWN_REASON.into()));
            self.hub.command(Command::Shutdown);
        }
    }

    fn players(&self) -> String {
        let row = |visitor: Visitor| {
            let ping = self
                .state
                .links
                .get(&visitor.connection)
                .map_or(0, |link| link.connection.rtt().as_millis());
            let at = visitor.state.placement.movement.position;
            let place = format!("{:.1}, {:.1}, {:.1}", at.x, at.y, at.z);
            vec![
                visitor.id.to_string(),
                visitor.state.nickname.clone(),
                visitor.ip.to_string(),
                format!("{ping} ms"),
                place,
                visitor.identity.to_owned(),
            ]
        };
        let rows: Vec<_> = self.hub.visitors().map(row).collect();
        if rows.is_empty() {
            "nobody is playing".into()
        } else {
            table(
                &["id", "nickname", "address", "ping", "position", "identity"],
                rows,
            )
        }
    }

    /// A player by id, or by a nickname that only one has.
    pub(super) fn visitor(&self, who: &str) -> Result<Visitor<'_>, String> {
        let mut named = self
            .hub
            .visitors()
            .filter(|visitor| visitor.state.nickname.to_lowercase() == who.to_lowercase());
        let by_id = self
            .hub
            .visitors()
            .find(|visitor| who.parse() == Ok(visitor.id));
        by_id
            .or(named.next().filter(|_| named.next().is_none()))
            .ok_or_else(|| format!("no one player is {}; type players for the ids", quote(who)))
    }

    fn kick(&mut self, who: &str, reason: &str) -> Result<String, String> {
        let connection = self.visitor(who)?.connection;
        self.hub.disconnect(
            connection,
            if reason.is_empty() {
                "you were kicked"
            } else {
                reason
            },
        );
        Ok(String::new())
    }
}
