//! The engines of a native program.

use std::rc::Rc;

use whipcord_resources::{JsEngine, Language};
use whipcord_scripting_values::Result;

use super::boa::{self, Boa};
use super::javascript::JavaScript;
use super::quickjs::QuickJs;
use super::{Bridge, lua};
use crate::host::{Engine, EngineFactory, Host, Run};

pub(crate) static ALL_ENGINES: Engines = Engines;

/// Makes every language's engines.
pub(crate) struct Engines;

impl EngineFactory for Engines {
    fn create(&self, language: Language, host: &Host, run: &Rc<Run>) -> Result<Rc<dyn Engine>> {
        let bridge = Bridge::new(host, run);
        if let Some(runtime) = run.resource.runtime {
            return Ok(super::trusted::Trusted::new(bridge, runtime));
        }
        Ok(match language {
            Language::JavaScript if run.resource.engine == JsEngine::Boa => {
                JavaScript::<Boa>::new(bridge)?
            }
            Language::JavaScript => JavaScript::<QuickJs>::new(bridge)?,
            Language::Lua => lua::LuaEngine::new(bridge)?,
        })
    }

    fn compile_ahead(
        &self,
        resource: &whipcord_resources::LoadedResource,
    ) -> Option<Box<dyn FnOnce() + Send>> {
        super::trusted::compile_ahead(resource)
    }

    fn collect_garbage(&self) {
        boa::collect_garbage();
    }
}
