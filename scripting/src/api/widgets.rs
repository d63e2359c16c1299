//! Reads a widget as a script writes it.

use serde_json::Value as Json;
use whipcord_entities::presentation::{self, Anchor, Bar, Content, Countdown, Menu, Table};
use whipcord_entities::ranges;
use whipcord_entities::text::{is_control, number_text};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::color::HexColor;
use super::params::Finite;
use super::table::{Call, Options, Param, Type};

/// A part of the HUD. It has exactly one of `text`, `bar`, `countdown`, `table` and `menu`.
#[derive(Options)]
pub(super) struct Widget {
    /// Widgets with the same anchor are stacked, oldest first.
    #[field(default = Anchor::Top)]
    anchor: AnchorWord,
    /// Up to 4096 bytes of plain text. A list is its lines.
    text: Option<Lines>,
    /// A meter.
    bar: Option<BarFields>,
    /// A clock that runs down on each client, with no further messages.
    countdown: Option<CountdownFields>,
    /// A scoreboard.
    table: Option<TableFields>,
    /// Choices, which raise `menuChoice`. It stays until a script removes it.
    menu: Option<MenuFields>,
}

impl Widget {
    pub(super) fn named(self, call: &Call, name: &str) -> Result<presentation::Widget> {
        let caption = |caption: Option<Caption>| caption.map(|caption| caption.0);
        let contents = [
            self.text.map(|lines| Content::Text(lines.0)),
            self.bar.map(|bar| {
                Content::Bar(Bar {
                    value: bar.value.0,
                    max: bar.max.0,
                    label: caption(bar.label),
                    color: bar.color.and_then(|color| color.number()),
                })
            }),
            self.countdown.map(|clock| {
                Content::Countdown(Countdown {
                    ends: call.host.now() + clock.seconds.0,
                    label: caption(clock.label),
                })
            }),
            self.table.map(|table| {
                Content::Table(Table {
                    columns: table.columns.map_or_else(Vec::new, |columns| columns.0),
                    rows: table.rows.0,
                })
            }),
            self.menu.map(|menu| {
                Content::Menu(Menu {
                    title: caption(menu.title),
                    items: menu.items.0,
                })
            }),
        ];
        match <[Content; 1]>::try_from(Vec::from_iter(contents.into_iter().flatten())) {
            Ok([content]) => Ok(presentation::Widget {
                name: name.into(),
                anchor: self.anchor.0,
                content,
            }),
            Err(_) => Err(ScriptError::type_error(
                "a widget must have exactly one of text, bar, countdown, table and menu",
            )),
        }
    }
}

#[derive(Options)]
#[options(inline)]
struct BarFields {
    value: Finite,
    #[field(default = 1.0)]
    max: BarMax,
    label: Option<Caption>,
    color: Option<HexColor>,
}

#[derive(Options)]
#[options(inline)]
struct CountdownFields {
    seconds: Seconds,
    label: Option<Caption>,
}

#[derive(Options)]
#[options(inline)]
struct TableFields {
    columns: Option<Columns>,
    rows: Rows,
}

#[derive(Options)]
#[options(inline)]
struct MenuFields {
    title: Option<Caption>,
    items: MenuItems,
}

#[derive(Param)]
#[param(words = ANCHORS)]
struct AnchorWord(Anchor);

const ANCHORS: &[(&str, Anchor)] = &[
    ("topLeft", Anchor::TopLeft),
    ("top", Anchor::Top),
    ("topRight", Anchor::TopRight),
    ("left", Anchor::Left),
    ("center", Anchor::Center),
    ("right", Anchor::Right),
    ("bottomLeft", Anchor::BottomLeft),
    ("bottom", Anchor::Bottom),
    ("bottomRight", Anchor::BottomRight),
];

/// One line of plain text.
#[derive(Param)]
#[param(read = caption, ty = Type::Text(ranges::NAME_BYTES))]
pub(super) struct Caption(pub(super) String);

fn caption(reader: &Reader) -> Result<String> {
    Ok(reader.text(ranges::NAME_BYTES)?.replace(is_control, " "))
}

#[derive(Param)]
#[param(read = lines, ty = Type::String.or(Type::String.array()).or(Type::Number))]
struct Lines(String);

fn lines(reader: &Reader) -> Result<String> {
    let most = ranges::WIDGET_TEXT_BYTES;
    let text = match reader.value() {
        Value::Number(number) => number_text(*number),
        value if value.items().is_some() => reader
            .list(0..=most, "lines", |line| line.text(most).map(String::from))?
            .join("\n"),
        _ => reader.text(most)?.into(),
    };
    if text.len() > most {
        return Err(reader.out_of_range(format!("at most {most} bytes in all")));
    }
    Ok(text
        .replace("\r\n", "\n")
        .replace(|c| c != '\n' && is_control(c), " "))
}

#[derive(Param)]
#[param(read = columns, ty = Type::list(Type::String, ranges::TABLE_COLUMNS))]
struct Columns(Vec<String>);

fn columns(reader: &Reader) -> Result<Vec<String>> {
    reader.list(ranges::TABLE_COLUMNS, "columns", caption)
}

#[derive(Param)]
#[param(read = rows, ty = Type::list(Type::String.or(Type::Number).array(), ranges::TABLE_ROWS))]
struct Rows(Vec<Vec<Json>>);

fn rows(reader: &Reader) -> Result<Vec<Vec<Json>>> {
    let cell = |cell: &Reader| match cell.value() {
        number @ Value::Number(_) => cell.number(ranges::FINITE).and_then(|_| number.to_json()),
        Value::String(_) => caption(cell).map(Json::from),
        _ => Err(cell.wrong_type("a string or a number")),
    };
    reader.list(ranges::TABLE_ROWS, "rows", |row| {
        row.list(ranges::TABLE_COLUMNS, "cells", cell)
    })
}

#[derive(Param)]
#[param(read = menu_items, ty = Type::list(Type::String, ranges::MENU_ITEMS))]
struct MenuItems(Vec<String>);

fn menu_items(reader: &Reader) -> Result<Vec<String>> {
    reader.list(ranges::MENU_ITEMS, "items", caption)
}

#[derive(Param)]
#[param(number = ranges::BAR_MAX)]
struct BarMax(f64);

#[derive(Param)]
#[param(number = ranges::COUNTDOWN_SECONDS)]
struct Seconds(f64);
