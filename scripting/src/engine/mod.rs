//! The adapters between each language and the API table. They know no name, range or message of the
//! API's.

mod boa;
mod bridge;
mod javascript;
mod lua;
mod quickjs;
mod slots;

use std::rc::Rc;

use whipcord_resources::{JsEngine, Language};
use whipcord_scripting_values::{Result, ScriptError, Value};

use self::boa::Boa;
use self::bridge::Bridge;
use self::javascript::JavaScript;
use self::quickjs::QuickJs;
use crate::host::{Engine, EngineFactory, Host, Run};

/// How many calls of an error's trace are kept.
const TRACE_DEPTH: usize = 8;
/// How many levels of a value are printed, and how many items of each level.
const PRINTED_DEPTH: usize = 6;
const PRINTED_ITEMS: usize = 100;
/// Once a line has this many parts, further lists and objects are only named.
const PRINTED_PARTS: usize = 10_000;

/// Makes JavaScript and Lua engines.
pub(crate) struct Engines;

impl EngineFactory for Engines {
    fn create(&self, language: Language, host: &Host, run: &Rc<Run>) -> Result<Rc<dyn Engine>> {
        let bridge = Bridge::new(host, run);
        Ok(match language {
            Language::JavaScript if run.resource.engine == JsEngine::Boa => {
                JavaScript::<Boa>::new(bridge)?
            }
            Language::JavaScript => JavaScript::<QuickJs>::new(bridge)?,
            Language::Lua => lua::LuaEngine::new(bridge)?,
        })
    }

    fn collect_garbage(&self) {
        boa::collect_garbage();
    }
}

fn has_printed_enough(depth: usize, parts: usize) -> bool {
    depth >= PRINTED_DEPTH || parts >= PRINTED_PARTS
}

fn cannot_pass(value: &Value) -> ScriptError {
    ScriptError::type_error(format!(
        "{} can't be copied between resources",
        value.describe()
    ))
}
