//! The commands that scripts have registered: who may use them, and reading their arguments.

use std::collections::BTreeSet;

use whipcord_entities::Id;
use whipcord_entities::presentation::{Argument, ArgumentKind, Command, Item};
use whipcord_entities::ranges;
use whipcord_entities::text::{fold_case, quote, suggestion};
use whipcord_protocol::ChatLine;
use whipcord_scripting_boundary::{Change, Level};
use whipcord_scripting_values::Value;

use super::{Channel, Host};
use crate::world::ItemKey;

/// Splits off the first word. Double quotes keep words together.
fn first_word(line: &str) -> Option<(&str, &str)> {
    let line = Some(line.trim_start()).filter(|line| !line.is_empty())?;
    Some(match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => line.split_once(char::is_whitespace).unwrap_or((line, "")),
    })
}

/// Who has typed a command: a player, or with `None` the owner at the console.
type Sender = Option<Id>;
/// Whether a player with this id and this folded nickname is meant.
type NameTest<'a> = &'a dyn Fn(Id, &str) -> bool;

fn usage(sender: Sender, command: &Command) -> String {
    format!(
        "{}{}",
        if sender.is_some() { "/" } else { "" },
        command.usage()
    )
}

impl Host {
    /// Every command by its name, each with its item's id and the permission that it needs.
    fn commands(&self) -> Vec<(Id, Command, Option<String>)> {
        let world = self.world.borrow();
        let commands = world
            .items
            .commands()
            .filter_map(|(id, found)| match found.item() {
                Item::Command(command) => Some((id, command.clone(), found.permission.clone())),
                _ => None,
            });
        commands.collect()
    }

    fn may_use(&self, sender: Sender, permission: Option<&String>) -> bool {
        sender
            .zip(permission)
            .is_none_or(|(player, permission)| self.can(player, permission))
    }

    fn commands_for(&self, sender: Sender) -> impl Iterator<Item = Command> {
        let usable = self
            .commands()
            .into_iter()
            .filter(move |(.., permission)| self.may_use(sender, permission.as_ref()));
        usable.map(|(_, command, _)| command)
    }

    /// Shows each command only to the players who may use it.
    pub(crate) fn review_commands(&self) {
        for (id, _, permission) in self.commands() {
            self.review_command(id, permission.as_deref());
        }
    }

    pub(crate) fn review_command(&self, id: Id, permission: Option<&str>) {
        let only = permission.map(|permission| {
            BTreeSet::from_iter(
                self.world
                    .borrow()
                    .player_ids
                    .iter()
                    .copied()
                    .filter(|&player| self.can(player, permission)),
            )
        });
        let world = &mut *self.world.borrow_mut();
        let shown_to = world
            .record(id)
            .and_then(|record| record.audience()?.only.as_ref());
        if let Some(owner) = world.owner_of(id).filter(|_| shown_to != only.as_ref()) {
            world.change_audience(id, owner, |audience| audience.only = only);
        }
    }

    /// Runs a line that has no slash, and returns whether it names a command.
    pub(super) fn run_command(&self, sender: Sender, line: &str) -> bool {
        let (name, rest) = first_word(line).unwrap_or_default();
        let name = fold_case(name);
        let found = self
            .world
            .borrow()
            .keyed_item(&ItemKey::Command(name.clone()))
            .map(|(id, found)| (id, found.item().clone(), found.permission.clone()));
        let Some((id, Item::Command(command), permission)) = found else {
            return false;
        };
        if !self.may_use(sender, permission.as_ref()) {
            self.reply(
                sender,
                &format!("You don't have permission to use /{name}."),
            );
            return true;
        }
        match self.read_arguments(&command.args, rest) {
            Ok(mut values) => {
                values.insert(
                    0,
                    sender
                        .and_then(|id| self.present(id))
                        .unwrap_or(Value::Null),
                );
                self.dispatch(&Channel::Item(id, name), &values, None);
                self.settle();
            }
            Err(problem) => self.reply(
                sender,
                &format!("{problem} Usage: {}", usage(sender, &command)),
            ),
        }
        true
    }

    /// Answers a player's line that names no command. A server without commands stays silent, as its
    /// scripts may answer for themselves.
    pub(super) fn answer_unknown_command(&self, player: Id, line: &str) {
        let name = fold_case(first_word(line).unwrap_or_default().0);
        if self.world.borrow().items.commands().next().is_none() {
            return;
        }
        if name == "help" {
            self.list_commands(Some(player));
        } else if self.listeners.count(&Channel::shared("playerCommand")) == 0 {
            let names = Vec::from_iter(self.commands_for(Some(player)).map(|command| command.name));
            let hint = suggestion(&name, names.iter().map(String::as_str).chain(["help"]));
            self.reply(
                Some(player),
                &format!(
                    "There is no command {}{hint}. Type /help for the list.",
                    quote(&name)
                ),
            );
        }
    }

    pub(super) fn list_commands(&self, sender: Sender) {
        let describe = |command: Command| match command.help.as_str() {
            "" => usage(sender, &command),
            help => format!("{} – {help}", usage(sender, &command)),
        };
        let lines = Vec::from_iter(self.commands_for(sender).map(describe));
        if lines.is_empty() && sender.is_some() {
            self.reply(sender, "There is no command that you may use.");
        }
        lines.iter().for_each(|line| self.reply(sender, line));
    }

    fn reply(&self, sender: Sender, text: &str) {
        if sender.is_none() {
            return self.logger.log(Level::Info, None, text);
        }
        let text = text[..text.floor_char_boundary(ranges::CHAT_BYTES)].into();
        let line = ChatLine {
            author: ChatLine::SERVER.into(),
            text,
            color: None,
        };
        self.world
            .borrow_mut()
            .changes
            .push(Change::Chat(sender, line));
    }

    /// An optional argument that is left out is `undefined`. The error is a sentence for the sender.
    fn read_arguments(&self, arguments: &[Argument], mut rest: &str) -> Result<Vec<Value>, String> {
        let mut values = Vec::new();
        for Argument {
            name,
            kind,
            optional,
        } in arguments
        {
            let Some((word, after)) = first_word(rest) else {
                if *optional {
                    values.push(Value::Undefined);
                    continue;
                }
                return Err(format!("<{name}> is missing."));
            };
            values.push(match kind {
                ArgumentKind::Text => {
                    values.push(rest.trim().into());
                    return Ok(values);
                }
                ArgumentKind::Word => word.into(),
                ArgumentKind::Player => self.named_player(word)?,
                ArgumentKind::Number => match word.parse::<f64>() {
                    Ok(number) if number.is_finite() => number.into(),
                    _ => return Err(format!("<{name}> must be a number, not {}.", quote(word))),
                },
            });
            rest = after;
        }
        match first_word(rest) {
            Some((word, _)) => Err(format!("{} is one word too many.", quote(word))),
            None => Ok(values),
        }
    }

    /// The player with this id, or else with this nickname, or else with this as a part of it.
    fn named_player(&self, word: &str) -> Result<Value, String> {
        let (world, wanted) = (self.world.borrow(), fold_case(word));
        let tests: [NameTest; 3] = [
            &|id, _| word.parse() == Ok(id),
            &|_, nickname| nickname == wanted,
            &|_, nickname| !wanted.is_empty() && nickname.contains(&wanted),
        ];
        for test in tests {
            match &Vec::from_iter(
                world
                    .players()
                    .filter(|(id, player)| test(*id, &fold_case(player.nickname()))),
            )[..]
            {
                [] => {}
                [(id, _)] => return Ok(world.characters.value(*id)),
                several => {
                    let names = several
                        .iter()
                        .take(5)
                        .map(|(id, player)| format!("{} (id {id})", player.nickname()));
                    return Err(format!(
                        "{} could be {}.",
                        quote(word),
                        Vec::from_iter(names).join(" or ")
                    ));
                }
            }
        }
        Err(format!("No player is named {}.", quote(word)))
    }
}
