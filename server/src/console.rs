//! The console's commands.

use whipcord_scripting_boundary::Command;

pub(crate) const HELP: &str = "\
start NAME             start a resource, and what it requires
stop NAME              stop a resource, and what requires it
restart NAME           start a resource and its dependants anew, from disk
ensure NAME            the same as restart
refresh                look for new resources
resources              list the resources
players                list the players
kick ID [REASON]       disconnect a player
ban WHO [REASON]       keep out a player (by id), an identity or an address
unban WHO              let an identity, a nickname or an address in again
bans                   list the bans
grant WHO ROLE         give a player or an identity one of server.json's roles
revoke WHO ROLE        take a role away
roles                  list the roles, and who has them
profile                show each resource's time, memory and slowest handler
help                   show this
quit                   stop the server
Anything else goes to the scripts as consoleCommand.";

/// One line of the console.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ConsoleCommand {
    /// Read the resources from disk, and then do this, if anything.
    Rescan(Option<Command>),
    Scripts(Command),
    Players,
    /// The player, and the reason.
    Kick(String, String),
    Ban(String, String),
    Unban(String),
    Bans,
    /// With the whole line.
    Roles(RoleCommand, String),
    Help,
    Say(String),
    Quit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RoleCommand {
    /// The player, and the role.
    Grant(String, String),
    Revoke(String, String),
    List,
    Usage(String),
}

impl ConsoleCommand {
    /// Parses a line of the console. An empty line gives `None`.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        let split = |text: &'_ str| {
            let (first, rest) = text
                .trim()
                .split_once(char::is_whitespace)
                .unwrap_or((text.trim(), ""));
            (first.to_owned(), rest.trim().to_owned())
        };
        let (command, rest) = split(line.trim_start_matches('\u{feff}'));
        let (who, reason) = split(&rest);
        // A resource's name is the rest of the line, since it may have spaces.
        let name = rest.trim_matches('"').to_owned();
        let needs = |what: &str| Self::Say(format!("usage: {command} {what}"));
        Some(match command.to_lowercase().as_str() {
            "" => return None,
            "start" | "stop" | "restart" | "ensure" if name.is_empty() => needs("NAME"),
            "kick" if who.is_empty() => needs("ID [REASON]"),
            "ban" if who.is_empty() => needs("ID|IDENTITY|ADDRESS [REASON]"),
            "unban" if who.is_empty() => needs("IDENTITY|NICKNAME|ADDRESS"),
            "start" => Self::Rescan(Some(Command::Start(vec![name]))),
            "stop" => Self::Scripts(Command::Stop(name)),
            "restart" | "ensure" => Self::Rescan(Some(Command::Restart(vec![name]))),
            "refresh" => Self::Rescan(None),
            "resources" => Self::Scripts(Command::List),
            "profile" => Self::Scripts(Command::Profile),
            "players" => Self::Players,
            "kick" => Self::Kick(who, reason),
            "ban" => Self::Ban(who, reason),
            "unban" => Self::Unban(name),
            "bans" => Self::Bans,
            "roles" => Self::Roles(RoleCommand::List, line.trim().into()),
            word @ ("grant" | "revoke") => {
                // The role is the last word, since a nickname may have spaces.
                let parts = rest.rsplit_once(char::is_whitespace);
                let command = match parts
                    .map(|(who, role)| (who.trim().trim_matches('"').into(), role.into()))
                {
                    Some((who, role)) if word == "grant" => RoleCommand::Grant(who, role),
                    Some((who, role)) => RoleCommand::Revoke(who, role),
                    None => RoleCommand::Usage(format!("usage: {word} ID|NICKNAME|IDENTITY ROLE")),
                };
                Self::Roles(command, line.trim().into())
            }
            "help" => Self::Help,
            "quit" => Self::Quit,
            _ => Self::Scripts(Command::Console(line.trim().to_owned())),
        })
    }
}
