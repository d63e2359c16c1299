//! The runtimes that can reach the machine, and so need the owner's trust.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::LoadedResource;
use crate::javascript::JAVASCRIPT_EXTENSIONS;
use crate::manifest::MANIFEST_FILE;
use crate::tree::extension;

/// What runs a resource's server scripts outside the sandbox, in a process of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Runtime {
    /// .NET, for C#.
    DotNet,
    /// Node.js.
    Node,
}

impl Runtime {
    /// The value of a manifest's `engine` that stands for Node.js.
    pub(crate) const NODE_ENGINE: &str = "node";
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DotNet => "C#",
            Self::Node => "Node.js",
        })
    }
}

pub(crate) fn is_for_dotnet(path: &str) -> bool {
    matches!(extension(path).as_str(), "cs" | "dll")
}

impl LoadedResource {
    /// Says what the owner must do before this runtime may run the resource's code, if anything.
    pub fn why_untrusted(&self, runtime: Runtime) -> Option<String> {
        let name = serde_json::Value::from(self.name.as_str());
        (!self.is_trusted).then(|| {
            format!("it needs {runtime}, which can reach this machine's files and network. To allow that, add \"trust\": [{name}] to server.json, and start the server again")
        })
    }

    /// Whether a change at this path, from its folder, calls for a restart. A resource outside the
    /// sandbox may write files of its own there, and so may an editor that builds it.
    pub fn restarts_for(&self, path: &Path) -> bool {
        let (Some(runtime), text) = (self.runtime, path.to_string_lossy().replace('\\', "/"))
        else {
            return true;
        };
        let is_code = match runtime {
            Runtime::DotNet => false,
            Runtime::Node => JAVASCRIPT_EXTENSIONS.contains(&extension(&text).as_str()),
        };
        let scripts = self
            .server
            .iter()
            .flat_map(|all| &all.files)
            .map(|script| &script.path);
        let mut known = scripts.chain(self.client_files.iter().map(|file| &file.path));
        is_code
            || text == MANIFEST_FILE
            || path.starts_with("stream")
            || known.any(|own| Path::new(own).starts_with(path))
    }
}
