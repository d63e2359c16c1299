//! Editions, and the one list of what differs between them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The version of the script API's behaviour that a resource was written for.
///
/// Resources of all editions run side by side. They differ only in the ways that [`Difference`]
/// lists.
///
/// ```
/// use whipcord_resources::{Difference, Edition};
///
/// assert_eq!(Edition::default().number(), 1);
/// assert_eq!(Edition::from_number(2), Some(Edition::Two));
/// assert!(Edition::Two.has(Difference::EmptyNameFindsNobody));
/// assert!(!Edition::One.has(Difference::EmptyNameFindsNobody));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Edition {
    /// The behaviour of the first release. A resource gets it when nothing names an edition.
    #[default]
    One = 1,
    /// The second edition.
    Two = 2,
}

impl Edition {
    /// Every edition that this build knows, oldest first.
    pub const ALL: &[Self] = &[Self::One, Self::Two];

    /// The newest edition that this build knows.
    pub const LATEST: Self = Self::ALL[Self::ALL.len() - 1];

    /// The number that stands for this edition in manifests and settings.
    pub const fn number(self) -> u32 {
        self as u32
    }

    /// The edition with this number, or `None` if this build knows no such edition.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|edition| edition.number() == number)
    }

    /// Whether this edition has the newer of the two behaviours that `difference` describes.
    pub fn has(self, difference: Difference) -> bool {
        self >= difference.row().since
    }
}

/// Displays the edition's number.
impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl Serialize for Edition {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Edition {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = u32::deserialize(deserializer)?;
        Self::from_number(number).ok_or_else(|| {
            serde::de::Error::custom(format_args!(
                "this Whipcord knows editions 1 to {}, not edition {number}",
                Self::LATEST
            ))
        })
    }
}

/// A way in which editions differ. Each variant is named for the newer behaviour.
///
/// Code asks [`Edition::has`] about a difference, and never compares editions itself. That keeps
/// this list complete.
///
/// ```
/// use whipcord_resources::{Difference, Edition};
///
/// let difference = Difference::EmptyNameFindsNobody;
/// assert_eq!(difference.subject(), "`Player.find('')`");
/// assert_eq!(difference.behavior_in(Edition::One), "finds every player");
/// assert_eq!(difference.since(), Edition::Two);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
#[non_exhaustive]
pub enum Difference {
    /// JavaScript runs on QuickJS unless the manifest names another engine.
    QuickJsByDefault,
    /// `Player.find('')` finds nobody, so a command with its name left out picks no one.
    EmptyNameFindsNobody,
    /// A handler of `state.onChange` gets the new value first, and the key last.
    ChangeHandlerGetsValueFirst,
    /// The times of `followPath`'s points count from the start, and the path is linear by default.
    PathTimesCountFromStart,
    /// A colour that is given as a number ends with its alpha.
    ColorNumberHasAlpha,
    /// A resource fails to start if its own `resourceStart` handler throws or rejects.
    RejectedStartFails,
    /// Binding an unknown key, or assigning a field of `player.state`, throws a `TypeError`.
    UselessCodeThrows,
    /// A script can't keep a field of its own under the name of a newer property.
    NewPropertiesAreReserved,
    /// Clients get the modules that client scripts name by literal paths.
    ClientModulesAreSent,
    /// `require` picks a package's build for browsers, as `import` does in every edition.
    RequireResolvesForBrowser,
    /// Players and props have the properties that would clash with an old script's own fields.
    NewPropertiesArePresent,
    /// A resource's static props are solid, and its rigid props are simulated.
    PropsHaveBodies,
    /// `playerLashHit` is judged on what the attacker's client showed.
    HitsAreRewound,
    /// Server scripts always have `kcds.ui`, which an older script may test to learn its side.
    ServerHasUi,
    /// Every handler of `Key.bind` gets the key and the edge.
    KeyHandlerGetsKey,
}

/// One row of the table in `docs/editions.md`. Its texts are Markdown.
struct Row {
    subject: &'static str,
    /// The first edition that behaves as `after` says.
    since: Edition,
    before: &'static str,
    after: &'static str,
}

impl Difference {
    /// Every difference, in the order of the table in the manual.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    fn row(self) -> Row {
        match self {
            Self::QuickJsByDefault => Row {
                subject: "JavaScript's [engine](engines.md), if the manifest names none",
                since: Edition::Two,
                before: "boa",
                after: "QuickJS",
            },
            Self::EmptyNameFindsNobody => Row {
                subject: "`Player.find('')`",
                since: Edition::Two,
                before: "finds every player",
                after: "finds nobody, so a command with its name left out picks no one",
            },
            Self::ChangeHandlerGetsValueFirst => Row {
                subject: "a `state.onChange` handler",
                since: Edition::Two,
                before: "gets `(key, value, previous)`",
                after: "gets `(value, previous, key)`",
            },
            Self::PathTimesCountFromStart => Row {
                subject: "`prop.followPath`",
                since: Edition::Two,
                before: "counts each `ms` from the point before, and is `'smooth'` by default",
                after: "counts each `ms` from the start, so they must rise, and is `'linear'` by default",
            },
            Self::ColorNumberHasAlpha => Row {
                subject: "a colour given as a number",
                since: Edition::Two,
                before: "is `0xRRGGBB`",
                after: "is `0xRRGGBBAA`",
            },
            Self::RejectedStartFails => Row {
                subject: "a `resourceStart` handler that throws or rejects while its own resource starts",
                since: Edition::Two,
                before: "is logged",
                after: "fails the start, like an error at the top of a script",
            },
            Self::UselessCodeThrows => Row {
                subject: "`Key.bind` with an unknown key, or assigning a field of `player.state`",
                since: Edition::Two,
                before: "logs a warning",
                after: "throws a `TypeError` that says what to write",
            },
            Self::NewPropertiesAreReserved => Row {
                subject: "assigning `prop.visibleTo`, `prop.hiddenFrom` or a client's `player.renderPosition`",
                since: Edition::Two,
                before: "replaces the property with a field of the resource's own",
                after: "throws a `TypeError`, since they can only be read",
            },
            Self::ClientModulesAreSent => Row {
                subject: "a module that a client script loads by a literal path",
                since: Edition::Two,
                before: "is sent to clients only if `files` lists it",
                after: "is sent to clients, unless it is a listed server script",
            },
            Self::RequireResolvesForBrowser => Row {
                subject: "`require` of a package that has a build for Node and one for browsers",
                since: Edition::Two,
                before: "loads the build for Node",
                after: "loads the build for browsers, as `import` does in both editions",
            },
            Self::NewPropertiesArePresent => Row {
                subject: "a prop's newer property, such as `state`, `color`, `collider` or `mass`",
                since: Edition::Two,
                before: "is absent, so a script can keep a field of its own under that name",
                after: "is present",
            },
            Self::PropsHaveBodies => Row {
                subject: "a prop whose `physics` is `'static'` or `'rigid'`",
                since: Edition::Two,
                before: "has no body",
                after: "is solid, and a rigid one falls",
            },
            Self::HitsAreRewound => Row {
                subject: "`playerLashHit`",
                since: Edition::Two,
                before: "is judged on where players are now",
                after: "is judged on what the attacker saw, and a solid between the two stops it",
            },
            Self::KeyHandlerGetsKey => Row {
                subject: "the handler of a `Key.bind` that names no edge",
                since: Edition::Two,
                before: "gets no arguments",
                after: "gets `(key, edge)`",
            },
            Self::ServerHasUi => Row {
                subject: "`kcds.ui` on the server, for a resource with client scripts",
                since: Edition::Two,
                before: "exists only if a server script contains `Hud.set` or `showBanner`",
                after: "always exists, so test `Runtime.isClient` to learn the side",
            },
        }
    }

    /// The call or feature that differs, in Markdown.
    pub fn subject(self) -> &'static str {
        self.row().subject
    }

    /// The first edition that has the newer behaviour.
    pub fn since(self) -> Edition {
        self.row().since
    }

    /// A sentence for the error of a script that relies on the newer behaviour and doesn't have it.
    pub fn upgrade_hint(self) -> String {
        let row = self.row();
        let (subject, since, after) = (row.subject, row.since, row.after);
        format!(
            "In edition {since}, {subject} {after}. \
             To use it, add \"edition\": {since} to the kcds section of package.json"
        )
        .replace('`', "")
    }

    /// What the [subject](Self::subject) does in `edition`, in Markdown.
    pub fn behavior_in(self, edition: Edition) -> &'static str {
        if edition.has(self) {
            self.row().after
        } else {
            self.row().before
        }
    }
}
