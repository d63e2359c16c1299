//! The engines that can run JavaScript.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::edition::{Difference, Edition};

/// An engine that runs a resource's JavaScript, on the server and on clients.
///
/// ```
/// use whipcord_resources::{Edition, JsEngine};
///
/// assert_eq!(JsEngine::default_in(Edition::One), JsEngine::Boa);
/// assert_eq!(JsEngine::default_in(Edition::Two).name(), "quickjs");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum JsEngine {
    /// boa. Whatever was stored or sent without naming an engine ran on it.
    #[default]
    Boa,
    /// QuickJS.
    QuickJs,
}

impl JsEngine {
    /// Every engine that this build has.
    pub const ALL: [Self; 2] = [Self::QuickJs, Self::Boa];

    /// The engine of a resource whose manifest names none.
    pub fn default_in(edition: Edition) -> Self {
        if edition.has(Difference::QuickJsByDefault) {
            Self::QuickJs
        } else {
            Self::Boa
        }
    }

    /// The value of a manifest's `engine` that stands for it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Boa => "boa",
            Self::QuickJs => "quickjs",
        }
    }

    /// The engine with this [name](Self::name), or `None` if this build has no such engine.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|engine| engine.name() == name)
    }
}

/// Displays the name that its makers use.
impl fmt::Display for JsEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boa => "boa",
            Self::QuickJs => "QuickJS",
        })
    }
}
