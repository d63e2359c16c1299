//! Addresses that may not join, kept in `data/bans.json`.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::ServeError;
use crate::disk::write_privately;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BanFile {
    format: u32,
    /// Each with its reason.
    addresses: BTreeMap<IpAddr, String>,
}

pub(crate) struct Bans {
    path: PathBuf,
    addresses: BTreeMap<IpAddr, String>,
}

impl Bans {
    pub(crate) fn open(data: &Path) -> Result<Self, ServeError> {
        let path = data.join("bans.json");
        if std::fs::metadata(&path)
            .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
        {
            return Ok(Self { path, addresses: BTreeMap::new() });
        }
        let refuse = |cause: String| ServeError::Bans { path: path.clone(), cause };
        let text = whipcord_resources::read_text(&path).map_err(|problem| refuse(problem.message))?;
        match serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))? {
            BanFile { format: FORMAT, addresses } => Ok(Self { path, addresses }),
            BanFile { format, .. } => Err(refuse(format!("its format {format} is from a newer Whipcord"))),
        }
    }

    pub(crate) fn reason(&self, ip: IpAddr) -> Option<&str> {
        self.addresses.get(&ip).map(String::as_str)
    }

    /// Bans an address or, with `None`, lifts its ban. If the file can't be written, nothing changes.
    pub(crate) fn set(&mut self, ip: IpAddr, reason: Option<String>) -> io::Result<()> {
        let mut file = BanFile { format: FORMAT, addresses: self.addresses.clone() };
        match reason {
            Some(reason) => file.addresses.insert(ip, reason),
            None => file.addresses.remove(&ip),
        };
        write_privately(&self.path, &serde_json::to_vec_pretty(&file)?, true)?;
        self.addresses = file.addresses;
        Ok(())
    }
}
