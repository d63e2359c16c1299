//! Who has which role, kept in `data/roles.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use whipcord_scripting_boundary::Permissions;

use crate::ServeError;
use crate::data_file::{Content, DataFile, by_identity};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grants {
    format: u32,
    #[serde(default)]
    pub(crate) identities: BTreeMap<String, Grantee>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Grantee {
    /// Their nickname when they were last granted a role while they were connected.
    pub(crate) nickname: String,
    pub(crate) roles: BTreeSet<String>,
}

impl Content for Grants {
    const FORMAT: u32 = 1;
    const NAME: &str = "roles";

    fn empty() -> Self {
        Self {
            format: Self::FORMAT,
            identities: BTreeMap::new(),
        }
    }

    fn checked(self) -> Result<Self, String> {
        Ok(Self {
            identities: by_identity(self.identities)?,
            ..self
        })
    }
}

pub(crate) struct Roles {
    /// The setting `roles`.
    pub(crate) defined: BTreeMap<String, Vec<String>>,
    pub(crate) grants: DataFile<Grants>,
}

impl Roles {
    pub(crate) fn open(
        data: &Path,
        defined: BTreeMap<String, Vec<String>>,
    ) -> Result<Self, ServeError> {
        let path = data.join("roles.json");
        let failed = |cause| ServeError::Io {
            doing: format!("read {}", path.display()),
            source: io::Error::other(cause),
        };
        Ok(Self {
            defined,
            grants: DataFile::open(&path).map_err(failed)?,
        })
    }

    /// A role that is no longer defined gives none.
    pub(crate) fn permissions(&self) -> Permissions {
        let of = |grantee: &Grantee| {
            grantee
                .roles
                .iter()
                .filter_map(|role| self.defined.get(role))
                .flatten()
                .cloned()
                .collect()
        };
        self.grants
            .content()
            .identities
            .iter()
            .map(|(identity, grantee)| (identity.clone(), of(grantee)))
            .collect()
    }
}
