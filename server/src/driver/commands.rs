//! Runs the console's commands.

use whipcord_entities::text::{escape_controls, fold_case, quote};
use whipcord_protocol::{CloseCode, CloseReason};
use whipcord_scripting_boundary::{Command, Input, table};

use super::Driver;
use crate::console::{ConsoleCommand, HELP, RoleCommand};
use crate::hub::ConnectedPlayer;

impl Driver {
    pub(super) fn run_console_command(&mut self, command: ConsoleCommand) {
        let answer = match command {
            ConsoleCommand::Scripts(Command::Profile) => {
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
            ConsoleCommand::Scripts(command) | ConsoleCommand::Rescan(Some(command)) => {
                return self.hub.command(command);
            }
            ConsoleCommand::Rescan(None) => return,
            ConsoleCommand::Quit => return self.begin_shutdown(),
            ConsoleCommand::Say(text) => Ok(text),
            ConsoleCommand::Players => Ok(self.players()),
            ConsoleCommand::Kick(who, reason) => self.kick(&who, &reason),
            ConsoleCommand::Ban(who, reason) => self.ban(&who, reason),
            ConsoleCommand::Unban(who) => self.unban(&who),
            ConsoleCommand::Help => {
                self.hub.queue_input(Input::Help);
                Ok(HELP.into())
            }
            // Scripts may have had commands of these names before there were roles.
            ConsoleCommand::Roles(_, line) if self.roles.defined.is_empty() => {
                return self.hub.command(Command::Console(line));
            }
            ConsoleCommand::Roles(RoleCommand::Grant(who, role), _) => self.grant(&who, &role),
            ConsoleCommand::Roles(RoleCommand::Revoke(who, role), _) => self.revoke(&who, &role),
            ConsoleCommand::Roles(RoleCommand::List, _) => Ok(self.list_roles()),
            ConsoleCommand::Roles(RoleCommand::Usage(text), _) => Ok(text),
            ConsoleCommand::Bans => Ok(self.list_bans()),
        };
        match answer {
            Ok(text) => text
                .lines()
                .for_each(|line| tracing::info!("{}", escape_controls(line))),
            Err(text) => tracing::warn!("{text}"),
        }
    }

    /// Starts shutting down. Players are disconnected first, so that each resource can save their
    /// data in `playerDisconnect`.
    fn begin_shutdown(&mut self) {
        if !std::mem::replace(&mut self.state.stopping, true) {
            tracing::info!("shutting down");
            self.hub.close_where(|_, _| Some(super::shutting_down()));
            self.hub.command(Command::Shutdown);
        }
    }

    fn players(&self) -> String {
        let row = |player: ConnectedPlayer| {
            let ping = self
                .state
                .connections
                .get(&player.connection)
                .map_or(0, |handle| handle.round_trip().as_millis());
            let at = player.placement.movement.position;
            let place = format!("{:.1}, {:.1}, {:.1}", at.x, at.y, at.z);
            vec![
                player.id.to_string(),
                player.entity.name().to_owned(),
                player.ip.to_string(),
                format!("{ping} ms"),
                place,
                player.identity.to_owned(),
            ]
        };
        let rows: Vec<_> = self.hub.players().map(row).collect();
        if rows.is_empty() {
            "nobody is playing".into()
        } else {
            table(
                &["id", "nickname", "address", "ping", "position", "identity"],
                rows,
            )
        }
    }

    /// Finds a player by id, or by a nickname that no other player has.
    pub(super) fn find_player(&self, who: &str) -> Result<ConnectedPlayer<'_>, String> {
        let mut named = self
            .hub
            .players()
            .filter(|player| fold_case(player.entity.name()) == fold_case(who));
        let by_id = self
            .hub
            .players()
            .find(|player| who.parse() == Ok(player.id));
        by_id
            .or(named.next().filter(|_| named.next().is_none()))
            .ok_or_else(|| format!("no one player is {}; type players for the ids", quote(who)))
    }

    fn kick(&mut self, who: &str, reason: &str) -> Result<String, String> {
        let connection = self.find_player(who)?.connection;
        let text = if reason.is_empty() {
            "you were kicked"
        } else {
            reason
        };
        self.hub
            .close(connection, CloseReason::new(CloseCode::Kicked, text));
        Ok(String::new())
    }
}
