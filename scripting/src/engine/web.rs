//! The engines of a browser's worker. Each set is a static of its own, so that the linker can leave
//! out the engine that a module doesn't use.

use std::rc::Rc;

use whipcord_resources::Language;
use whipcord_scripting_values::{Result, ScriptError};

use super::Bridge;
use super::javascript::JavaScript;
use super::lua::LuaEngine;
use super::quickjs::QuickJs;
use crate::host::{Engine, EngineFactory, Host, Run};

type Create = fn(Bridge) -> Result<Rc<dyn Engine>>;

/// The engines that a worker has.
#[derive(Debug)]
pub struct Engines {
    javascript: Create,
    lua: Create,
}

/// QuickJS, which in a browser also runs the resources that name boa.
pub static JAVASCRIPT_ENGINE: Engines = Engines {
    javascript,
    lua: missing,
};
/// Lua.
pub static LUA_ENGINE: Engines = Engines {
    javascript: missing,
    lua,
};
/// QuickJS and Lua.
pub static ALL_ENGINES: Engines = Engines { javascript, lua };

fn javascript(bridge: Bridge) -> Result<Rc<dyn Engine>> {
    Ok(JavaScript::<QuickJs>::new(bridge)?)
}

fn lua(bridge: Bridge) -> Result<Rc<dyn Engine>> {
    Ok(LuaEngine::new(bridge)?)
}

fn missing(_: Bridge) -> Result<Rc<dyn Engine>> {
    Err(ScriptError::plain(
        "the worker has no engine for its language",
    ))
}

impl EngineFactory for Engines {
    fn create(&self, language: Language, host: &Host, run: &Rc<Run>) -> Result<Rc<dyn Engine>> {
        let create = match language {
            Language::JavaScript => self.javascript,
            Language::Lua => self.lua,
        };
        create(Bridge::new(host, run))
    }

    /// These engines share no heap.
    fn collect_garbage(&self) {}
}
