//! Finds and describes the first difference between a replay and its recording.

use whipcord_entities::Part;
use whipcord_entities::text::escape_controls;
use whipcord_scripting_boundary::{Change, Request};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::{animation_value, physical_prop_value};

/// How many characters are shown before the first one that differs.
const LEAD: usize = 120;
const SHOWN: usize = 300;

/// Where a replay first departs from its recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The tick's number, counted from 1.
    pub tick: u64,
    /// The server's time.
    pub seconds: f64,
    /// What the recording has there, if anything.
    pub recorded: Option<String>,
    /// What the replay has there, if anything.
    pub replayed: Option<String>,
}

impl Difference {
    pub(super) fn first<T: PartialEq>(
        tick: u64,
        seconds: f64,
        [a, b]: &[Vec<T>; 2],
        describe: impl Fn(&T) -> String,
    ) -> Option<Self> {
        let index = (0..a.len().max(b.len())).find(|&index| a.get(index) != b.get(index))?;
        let [recorded, replayed] = [a, b].map(|items| items.get(index).map(&describe));
        let shared = recorded
            .iter()
            .zip(&replayed)
            .map(|(a, b)| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count());
        let skipped = shared.sum::<usize>().saturating_sub(LEAD);
        let cut = |text: String| {
            let part: String = text.chars().skip(skipped).take(SHOWN).collect();
            let [before, after] = [skipped > 0, text.chars().count() > skipped + SHOWN]
                .map(|is_cut| if is_cut { "…" } else { "" });
            format!("{before}{}{after}", escape_controls(&part))
        };
        Some(Self {
            tick,
            seconds,
            recorded: recorded.map(cut),
            replayed: replayed.map(cut),
        })
    }
}

pub(super) fn describe(change: &Change) -> String {
    let json = |value: Value| value.to_json().unwrap_or_default().to_string();
    let whom = |player: &Option<u64>| {
        player.map_or_else(|| "everyone".into(), |id| format!("player {id}"))
    };
    match change {
        Change::Admit(_, id) => format!("player {id} is admitted"),
        Change::Disconnect(connection, reason) => {
            format!("connection {connection} is closed: {reason}")
        }
        Change::JoinStatus(connection, text) => format!("connection {connection} is told: {text}"),
        Change::Ready(id) => format!("player {id} is ready"),
        Change::Place {
            id,
            position,
            heading,
            dimension,
            lock,
            ..
        } => {
            format!(
                "player {id} is placed at {position:?}, heading {heading:?}, in dimension {dimension}, lock {lock:?}"
            )
        }
        Change::Update(id, Part::Held(held)) => {
            format!(
                "player {id} holds {}",
                json(held.as_ref().map(physical_prop_value).into())
            )
        }
        Change::Update(id, part) => format!("entity {id} has {part:?}"),
        Change::State { id, key, value, .. } => {
            format!(
                "player {id}'s state {key} is {}",
                value.as_deref().unwrap_or("removed")
            )
        }
        Change::Insert(id, entity) => format!("entity {id} is {entity:?}"),
        Change::Audience(id, audience) => format!("entity {id} is shown to {audience:?}"),
        Change::Remove(id) => format!("entity {id} is destroyed"),
        Change::Wind(velocity) => format!("the wind is {velocity}"),
        Change::Define(_, definition) => {
            let members: Vec<_> = definition
                .members
                .iter()
                .map(|(animation, _)| json(animation_value(animation)))
                .collect();
            format!(
                "the animation {} is {}",
                definition.name,
                members.join(", ")
            )
        }
        Change::Forget(id) => format!("the animation {:x} is no longer used", id.0),
        Change::Chat(to, line) => format!(
            "chat to {}: {}: {} {}",
            whom(to),
            line.author,
            line.text,
            line.color.as_deref().unwrap_or_default()
        )
        .trim_end()
        .into(),
        Change::Event(to, name, payload) => format!("the event {name} to {}: {payload}", whom(to)),
        Change::ResourceStarted {
            name,
            edition,
            engine,
            ..
        } => {
            format!("{name} starts, in edition {edition} with the engine {engine}")
        }
        Change::ResourceStopped(name) => format!("{name} stops"),
        Change::Request(_, Request::Storage(resource, op)) => {
            format!("{resource} uses storage: {op:?}")
        }
        Change::Request(_, Request::Fetch(request)) => {
            let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
            format!(
                "fetch {} {} {:?} {body}",
                request.method, request.url, request.headers
            )
        }
        other => format!("{other:?}"),
    }
}
