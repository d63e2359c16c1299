//! Two ways to run script code: a [`Prompt`] for what reads the same in both languages, and whole
//! scripts.

mod engines;
mod prompt;
mod scripts;

pub use engines::on_each_engine;
pub use prompt::{Prompt, in_all, in_both, literal};
pub use scripts::{both_log, js_logs, logged, lua_logs, node_manifest, server};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Js,
    Lua,
}

pub const LANGUAGES: [Language; 2] = [Language::Js, Language::Lua];

impl Language {
    pub fn extension(self) -> &'static str {
        self.pick("js", "lua")
    }

    pub fn pick<T>(self, js: T, lua: T) -> T {
        if self == Self::Js { js } else { lua }
    }
}
