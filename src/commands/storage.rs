//! `whipcord storage`.

use std::io::{self, Write};
use std::path::Path;

use clap::{Args, Subcommand};
use whipcord_resources::ServerFolder;
use whipcord_server::Storage as Store;

use super::ignore_broken_pipe;
use crate::Failure;

#[derive(Debug, Args)]
pub struct Storage {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Copy every resource's values between SQLite and PostgreSQL. Stop the servers first
    Copy {
        /// A postgres:// URL, a .sqlite file, or a server folder for its data/storage.sqlite
        from: String,
        /// The same
        to: String,
        /// Copy even if TO holds values: keys that both have are replaced, and the others stay
        #[arg(long)]
        overwrite: bool,
    },
}

pub fn storage(
    Storage {
        action: Action::Copy {
            from,
            to,
            overwrite,
        },
    }: &Storage,
) -> Result<(), Failure> {
    let (mut from, mut to) = (open(from, true)?, open(to, false)?);
    from.check_readable()
        .and_then(|()| to.check())
        .map_err(Failure::Work)?;
    if !overwrite && !to.is_empty().map_err(Failure::Work)? {
        let advice = "to replace the keys that both have, add --overwrite";
        return Err(Failure::Work(format!(
            "{} already holds values, so nothing was copied; {advice}",
            to.place()
        )));
    }
    let count = from.copy_to(&mut to).map_err(|cause| {
        Failure::Work(format!(
            "{cause}\nThe source is unchanged. To finish the copy, run it again with --overwrite."
        ))
    })?;
    ignore_broken_pipe(writeln!(
        io::stdout(),
        "copied {count} values from {} to {}",
        from.place(),
        to.place()
    ))
}

fn open(place: &str, must_exist: bool) -> Result<Store, Failure> {
    // Whatever looks like a login is never repeated in a message, however it is mistyped.
    if place.contains("://") || (place.contains(['@', '=']) && !Path::new(place).exists()) {
        return Store::postgres(place).map_err(Failure::Usage);
    }
    let path = Path::new(place);
    let file = match path.join(Store::FILE) {
        _ if path.is_file()
            || path
                .extension()
                .is_some_and(|extension| extension == "sqlite") =>
        {
            path.to_owned()
        }
        in_data if in_data.is_file() => in_data,
        _ => ServerFolder::open(path, &[])?.data_dir().join(Store::FILE),
    };
    if must_exist && !file.is_file() {
        return Err(Failure::Work(format!(
            "there is nothing to copy: {} does not exist",
            file.display()
        )));
    }
    Ok(Store::sqlite(&file))
}
